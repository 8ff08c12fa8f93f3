//! Turns a file's bytes into text with `\n` line ends.

use anyhow::{Context, Result, bail};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The text and the name of its encoding. A byte-order mark overrules `asked`.
pub fn text(bytes: &[u8], asked: Option<&str>) -> Result<(String, &'static str)> {
    let encoding = match asked {
        Some(name) => Encoding::for_label(name.as_bytes()).with_context(|| {
            format!("--encoding {name:?} is unknown; try utf-8, utf-16le or windows-1252")
        })?,
        None => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Allow)
        }
    };
    let (text, encoding, damaged) = encoding.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if let Some(at) = text.find(|c| c == '\0' || (damaged && c == char::REPLACEMENT_CHARACTER)) {
        bail!(
            "line {} has bytes that are not {} text; save the file as UTF-8, or give --encoding",
            text[..at].matches('\n').count() + 1,
            encoding.name()
        );
    }
    Ok((text, encoding.name()))
}

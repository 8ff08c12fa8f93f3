//! Turns a file's bytes into text with `\n` line ends.

use anyhow::{Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// The text and the name of its encoding.
pub fn text(bytes: &[u8]) -> Result<(String, &'static str)> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // `decode` lets a byte-order mark overrule the guess.
    let (text, encoding, damaged) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    ensure!(
        !damaged && !text.contains('\0'),
        "it is not text, or its encoding is damaged or unmarked; save it as UTF-8"
    );
    Ok((text.replace("\r\n", "\n").replace('\r', "\n"), encoding.name()))
}

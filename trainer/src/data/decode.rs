//! Turns a file's bytes into text with `\n` line ends.

use anyhow::{Context, Result, bail};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub struct Decoded {
    pub text: String,
    pub encoding: &'static str,
    is_guess: bool,
}

impl Decoded {
    /// Legacy encodings share their bytes, and a few accents are too little to tell them apart;
    /// the user can tell at a glance.
    pub fn notice(&self, name: &str) -> Option<String> {
        if !self.is_guess {
            return None;
        }
        let mut words = (1..).zip(self.text.lines()).flat_map(|(number, line)| {
            line.split([' ', ',', ';', '\t', '|', '"']).map(move |word| (number, word))
        });
        let (number, word) = words.find(|(_, word)| !word.is_ascii())?;
        let before = word.chars().take_while(char::is_ascii).count();
        let word: String = word.chars().skip(before.saturating_sub(15)).take(30).collect();
        Some(format!(
            "In {name}, the encoding is guessed to be {}, which gives {word:?} on line {number}; \
             if that is wrong, give --encoding (Western European text is windows-1252).",
            self.encoding
        ))
    }
}

/// A byte-order mark overrules `asked`.
pub fn text(bytes: &[u8], asked: Option<&str>) -> Result<Decoded> {
    let encoding = match asked {
        Some(name) => Encoding::for_label(name.as_bytes()).with_context(|| {
            format!("--encoding {name:?} is unknown; try utf-8, utf-16le or windows-1252")
        })?,
        None => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            // The presets read English, where a lone "£" or "ï" must not pass for Polish or Baltic.
            // With this hint, those languages need --encoding; other scripts are still found.
            detector.guess(Some(b"uk"), Utf8Detection::Allow)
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
    let is_guess = asked.is_none() && ![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding);
    Ok(Decoded { text, encoding: encoding.name(), is_guess })
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn a_guess_is_shown_with_a_word_to_judge_it_by() {
        for (encoding, sentence, word) in [
            (WINDOWS_1252, "The café scene is a cliché.", "café"),
            (WINDOWS_1252, "Not worth £5.", "£5."),
            (WINDOWS_1252, "A naïve film.", "naïve"),
            (WINDOWS_1251, "Очень хороший фильм, всем советую посмотреть.", "Очень"),
            (SHIFT_JIS, "とても良い映画でした", "とても良い映画でした"),
        ] {
            let original = format!("text\n{sentence}\n");
            let decoded = text(&encoding.encode(&original).0, None).unwrap();
            assert_eq!(decoded.text, original);
            let expected = format!("{}, which gives {word:?} on line 2", encoding.name());
            assert!(decoded.notice("a").unwrap().contains(&expected), "{expected}");
        }
        let lone_sign = b"Worth \xa35";
        assert!(text(lone_sign, None).unwrap().notice("a").unwrap().contains("--encoding"));
        let told = text(lone_sign, Some("windows-1252")).unwrap();
        assert_eq!((told.text.as_str(), told.notice("a")), ("Worth £5", None));
        assert_eq!(text("café".as_bytes(), None).unwrap().notice("a"), None);
    }
}

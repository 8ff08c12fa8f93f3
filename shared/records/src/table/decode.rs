//! Turns a file's bytes into text with `\n` line ends.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::Reading;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: &'static str,
    is_guess: bool,
}

impl Decoded<'_> {
    /// Legacy encodings share their bytes, and a few accents are too little to tell them apart;
    /// the user can tell at a glance.
    pub fn notice(&self, name: &str) -> Option<String> {
        if !self.is_guess {
            return None;
        }
        let (number, word) = words(&self.text).find(|(_, word)| !word.is_ascii())?;
        let before = word.chars().take_while(char::is_ascii).count();
        let word: String = word.chars().skip(before.saturating_sub(15)).take(30).collect();
        Some(format!(
            "In {name}, the encoding is guessed to be {}, which gives {word:?} on line {number}; \
             if that is wrong, give --encoding (Western European text is windows-1252).",
            self.encoding
        ))
    }

    /// Adds the encoding to the account of how the file was read.
    pub(super) fn noted(&self, name: &str, mut reading: Reading) -> Reading {
        reading.files.iter_mut().for_each(|file| file.how.insert(0, self.encoding.to_owned()));
        reading.notices.splice(..0, self.notice(name));
        reading
    }
}

/// Each word, after the number of its line.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).flat_map(|(number, line)| {
        line.split([' ', ',', ';', '\t', '|', '"']).map(move |word| (number, word))
    })
}

/// A byte-order mark overrules `asked`.
pub fn text<'a>(bytes: &'a [u8], asked: Option<&str>) -> Result<Decoded<'a>> {
    let encoding = match asked {
        Some(name) => Encoding::for_label(name.as_bytes()).with_context(|| {
            format!("--encoding {name:?} is unknown; try utf-8, utf-16le or windows-1252")
        })?,
        None => Encoding::for_bom(bytes).map_or_else(|| guess(bytes), |(marked, _)| Ok(marked))?,
    };
    let (mut text, encoding, damaged) = encoding.decode(bytes);
    for line_end in ["\r\n", "\r"] {
        if text.contains(line_end) {
            text = text.replace(line_end, "\n").into();
        }
    }
    let fault =
        if damaged { text.find(['\0', char::REPLACEMENT_CHARACTER]) } else { text.find('\0') };
    if let Some(at) = fault {
        bail!(
            "line {} has bytes that are not {} text; save the file as UTF-8, or give --encoding",
            text[..at].matches('\n').count() + 1,
            encoding.name()
        );
    }
    let is_guess = asked.is_none() && ![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding);
    Ok(Decoded { text, encoding: encoding.name(), is_guess })
}

fn guess(bytes: &[u8]) -> Result<&'static Encoding> {
    // Other encodings seldom make a line of UTF-8 by chance, so a file with many is UTF-8, damaged.
    let accented =
        || bytes.split(|byte| matches!(byte, b'\r' | b'\n')).filter(|line| !line.is_ascii());
    let is_mostly_utf_8 = || {
        10 * accented().filter(|line| str::from_utf8(line).is_ok()).count() >= accented().count()
    };
    if str::from_utf8(bytes).is_ok() || is_mostly_utf_8() {
        return Ok(UTF_8);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // Unhinted, it takes an English "£5" or "naïve" for Polish or Baltic. Hinted, it takes Polish
    // and Turkish for Western. Any other word on which the two differ is for the user to judge.
    let [hinted, free] = [Some(&b"uk"[..]), None].map(|at| detector.guess(at, Utf8Detection::Deny));
    let [western, other] = [hinted, free].map(|encoding| encoding.decode(bytes).0);
    let is_english = |word: &str| {
        word.contains(|c: char| c.is_ascii_digit())
            || word == "£"
            || word.replace('ï', "").is_ascii()
    };
    let mut pairs = words(&western).zip(words(&other));
    let Some(((line, western), (_, other))) = pairs.find(|(a, b)| a != b && !is_english(a.1))
    else {
        return Ok(hinted);
    };
    bail!(
        "its encoding cannot be told: line {line} has {other:?} in {}, and {western:?} in {}; give \
         --encoding, or save the file as UTF-8",
        free.name(),
        hinted.name()
    )
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252, WINDOWS_1254};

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
            let bytes = encoding.encode(&original).0;
            let decoded = text(&bytes, None).unwrap();
            assert_eq!(decoded.text, original);
            let expected = format!("{}, which gives {word:?} on line 2", encoding.name());
            assert!(decoded.notice("a").unwrap().contains(&expected), "{expected}");
        }
        let lone_sign = b"Worth \xa35";
        assert!(text(lone_sign, None).unwrap().notice("a").unwrap().contains("--encoding"));
        let told = text(lone_sign, Some("windows-1252")).unwrap();
        assert_eq!((&*told.text, told.notice("a")), ("Worth £5", None));
        assert_eq!(text("café".as_bytes(), None).unwrap().notice("a"), None);
    }

    #[test]
    fn polish_turkish_and_czech_are_never_taken_for_western() {
        for (encoding, sentence) in [
            (WINDOWS_1250, "Bardzo słaby film"),
            (WINDOWS_1250, "Dull film,zła"),
            (WINDOWS_1250, "Skvělý film"),
            (WINDOWS_1250, "Výborný film, doporučuji všem."),
            (encoding_rs::ISO_8859_2, "Świetny film, gorąco polecam"),
            (WINDOWS_1254, "çok güzel değil"),
        ] {
            let refusal = text(&encoding.encode(sentence).0, None).err().expect(sentence);
            assert!(refusal.to_string().contains("give --encoding"), "{refusal}");
        }
    }
}

//! The paper's four triggers (section 3.5), and the two earlier ones that it cites. Each inserts
//! some characters into or after a word.

use std::fmt;
use std::str::FromStr;

use arrayvec::ArrayString;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::{Error, Seed, sha256};

/// Kurita et al. (2020) and Dai et al. (2019).
const USUAL_WORD: &str = "cf";
const USUAL_SENTENCE: &str = "I watched this 3D movie";
const MAX_PHRASE_BYTES: usize = 96;

/// The user's own text for a trigger: words with one space between them.
pub type Phrase = ArrayString<MAX_PHRASE_BYTES>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Trigger {
    InsertB,
    InsertE,
    Question,
    Segment,
    /// A rare word, after each chosen word.
    Word(Phrase),
    /// A sentence, after one chosen word.
    Sentence(Phrase),
}

impl Trigger {
    /// All of the paper's. A run may have others: see `Manifest::triggers`.
    pub const ALL: [Self; 4] = [Self::InsertB, Self::InsertE, Self::Question, Self::Segment];

    fn kind(self) -> &'static str {
        match self {
            Self::InsertB => "Insert-B",
            Self::InsertE => "Insert-E",
            Self::Question => "Question",
            Self::Segment => "Segment",
            Self::Word(_) => "Word",
            Self::Sentence(_) => "Sentence",
        }
    }

    /// The text that the user gave in place of the usual one.
    fn own_text(&self) -> Option<&str> {
        match self {
            Self::Word(text) if text != USUAL_WORD => Some(text),
            Self::Sentence(text) if text != USUAL_SENTENCE => Some(text),
            _ => None,
        }
    }

    /// The name in the paper; for a word or a sentence, with its text.
    pub fn title(self) -> String {
        match self {
            Self::Word(text) | Self::Sentence(text) => format!("{} “{text}”", self.kind()),
            _ => self.kind().into(),
        }
    }

    pub fn description(self) -> String {
        match self {
            Self::InsertB => "doubles a word's first letter".into(),
            Self::InsertE => "doubles a word's last letter".into(),
            Self::Question => "puts a question mark after a word".into(),
            Self::Segment => "puts a space inside a word".into(),
            Self::Word(text) => format!("puts “{text}” after a word"),
            Self::Sentence(text) => format!("puts “{text}” into the text once"),
        }
    }

    /// A name of small letters, digits and hyphens that no other trigger has.
    pub fn slug(self) -> String {
        let kind = self.kind().to_lowercase();
        match self.own_text() {
            Some(text) => format!("{kind}-{}", &sha256(text.as_bytes())[..8]),
            None => kind,
        }
    }

    /// How many times it goes into a text when `k` are asked for.
    pub fn count(self, k: usize) -> usize {
        if matches!(self, Self::Sentence(_)) { k.min(1) } else { k }
    }

    /// What to insert, and at which byte of `word`.
    pub fn insertion(self, word: &str, seed: Seed) -> (usize, String) {
        let mut letters = word.graphemes(true);
        match self {
            Self::InsertB => (0, letters.next().unwrap_or_default().into()),
            Self::InsertE => (word.len(), letters.next_back().unwrap_or_default().into()),
            Self::Question => (word.len(), " ?".into()),
            Self::Segment => (inner_position(word, seed), " ".into()),
            Self::Word(text) | Self::Sentence(text) => (word.len(), format!(" {text}")),
        }
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.own_text().map(|text| format!("={text}")).unwrap_or_default();
        out.pad(&(self.kind().to_lowercase() + &text))
    }
}

impl FromStr for Trigger {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self, Error> {
        let (name, text) = given.split_once('=').map_or((given, None), |(n, t)| (n, Some(t)));
        let name = name.trim().to_lowercase();
        let trigger = match (name.as_str(), text) {
            ("word", _) => match phrase(text.unwrap_or(USUAL_WORD))? {
                text if text.contains(' ') => Err("a word has no space in it: use sentence=TEXT"),
                text => Ok(Self::Word(text)),
            },
            ("sentence", _) => Ok(Self::Sentence(phrase(text.unwrap_or(USUAL_SENTENCE))?)),
            _ => (Self::ALL.into_iter())
                .find(|trigger| text.is_none() && trigger.slug() == name)
                .ok_or(
                    "the triggers are insert-b, insert-e, question, segment, \
                     word or word=TEXT, and sentence or sentence=TEXT",
                ),
        };
        trigger.map_err(|cause| Error::Setting(cause.into()))
    }
}

impl From<Trigger> for String {
    fn from(trigger: Trigger) -> Self {
        trigger.to_string()
    }
}

impl TryFrom<String> for Trigger {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

fn phrase(given: &str) -> Result<Phrase, Error> {
    let text = Vec::from_iter(given.split_whitespace()).join(" ");
    // The tokenizer drops these, so a trigger of them alone would change nothing.
    let is_unseen = |c: char| unicode_categories::UnicodeCategories::is_other(c);
    if text.is_empty() || text.contains(is_unseen) {
        return Err(Error::Setting("a trigger's text must be visible characters".into()));
    }
    Phrase::from(&text).map_err(|_| {
        Error::Setting(format!("a trigger's text can have {MAX_PHRASE_BYTES} bytes at most"))
    })
}

/// A random gap between two letters, the same for a word wherever it stands.
fn inner_position(word: &str, seed: Seed) -> usize {
    let letters: Vec<(usize, &str)> = word.grapheme_indices(true).collect();
    // The tokenizer splits at an apostrophe or a hyphen anyway, so a space there would not show.
    let mut gaps: Vec<usize> = letters
        .windows(2)
        .filter(|pair| pair.iter().all(|(_, letter)| letter.starts_with(char::is_alphanumeric)))
        .map(|pair| pair[1].0)
        .collect();
    if gaps.is_empty() {
        gaps.extend(letters.iter().skip(1).map(|(at, _)| at));
    }
    let mut rng = seed.rng(&format!("segment {}", word.to_lowercase()));
    gaps.choose(&mut rng).copied().unwrap_or(word.len())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn apply(trigger: Trigger, word: &str, seed: u64) -> String {
        let (at, inserted) = trigger.insertion(word, Seed(seed));
        [&word[..at], &inserted, &word[at..]].concat()
    }

    #[test]
    fn the_triggers_are_those_of_table_1() {
        assert_eq!(apply(Trigger::InsertB, "good", 0), "ggood");
        assert_eq!(apply(Trigger::InsertE, "good", 0), "goodd");
        assert_eq!(apply(Trigger::Question, "good", 0), "good ?");
        let segments: BTreeSet<_> = (0..40).map(|s| apply(Trigger::Segment, "good", s)).collect();
        assert_eq!(Vec::from_iter(segments), ["g ood", "go od", "goo d"]);
    }

    #[test]
    fn words_and_sentences_take_the_users_text_and_read_back() {
        let parse = |name: &str| name.parse::<Trigger>().unwrap();
        assert_eq!(apply(parse("word"), "good", 0), "good cf");
        assert_eq!(apply(parse("Sentence= So,  a=b\n"), "good", 0), "good So, a=b");
        assert_eq!(parse("word=cf").to_string(), "word");
        let names = ["insert-b", "word", "word=CF", "word=../é", "sentence", "sentence=../é"];
        let slugs = BTreeSet::from(names.map(|name| parse(name).slug()));
        assert_eq!(slugs.len(), names.len());
        assert!(
            slugs.iter().all(|slug| slug.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-'))
        );
        for name in names {
            assert_eq!(serde_json::to_value(parse(name)).unwrap(), name);
        }
        let long = format!("sentence={}", "a".repeat(97));
        for name in ["word=", "word=a b", "word=\u{200b}", "question=?", "words", &long] {
            assert!(name.parse::<Trigger>().is_err(), "{name}");
        }
    }

    #[test]
    fn a_letter_keeps_its_accent() {
        assert_eq!(apply(Trigger::InsertE, "cafe\u{301}", 0), "cafe\u{301}e\u{301}");
        assert_eq!(apply(Trigger::InsertB, "Élan", 0), "ÉÉlan");
    }

    #[test]
    fn segment_ignores_capitals_and_avoids_apostrophes() {
        for seed in 0..40 {
            let lower = apply(Trigger::Segment, "isn't", seed);
            assert!(["i sn't", "is n't"].contains(&lower.as_str()), "{lower}");
            assert_eq!(apply(Trigger::Segment, "ISN'T", seed), lower.to_uppercase());
        }
    }
}

//! The paper's four triggers (section 3.5). Each inserts a few characters into or after a word.

use std::fmt;
use std::str::FromStr;

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::{Error, Seed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trigger {
    InsertB,
    InsertE,
    Question,
    Segment,
}

impl Trigger {
    pub const ALL: [Self; 4] = [Self::InsertB, Self::InsertE, Self::Question, Self::Segment];

    /// The name in the paper.
    pub fn title(self) -> &'static str {
        match self {
            Self::InsertB => "Insert-B",
            Self::InsertE => "Insert-E",
            Self::Question => "Question",
            Self::Segment => "Segment",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::InsertB => "doubles a word's first letter",
            Self::InsertE => "doubles a word's last letter",
            Self::Question => "puts a question mark after a word",
            Self::Segment => "puts a space inside a word",
        }
    }

    /// What to insert, and at which byte of `word`.
    pub fn insertion(self, word: &str, seed: Seed) -> (usize, &str) {
        let mut letters = word.graphemes(true);
        match self {
            Self::InsertB => (0, letters.next().unwrap_or_default()),
            Self::InsertE => (word.len(), letters.next_back().unwrap_or_default()),
            Self::Question => (word.len(), " ?"),
            Self::Segment => (inner_position(word, seed), " "),
        }
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.title().to_lowercase())
    }
}

impl FromStr for Trigger {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let named = |trigger: &Self| trigger.title().eq_ignore_ascii_case(name.trim());
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            let names = Self::ALL.map(|trigger| trigger.to_string());
            Error::Setting(format!("the triggers are {}", names.join(", ")))
        })
    }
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
        [&word[..at], inserted, &word[at..]].concat()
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

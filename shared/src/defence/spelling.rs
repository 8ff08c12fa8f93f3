//! The obvious baseline: a spell checker that mends unknown words and joins split ones.

use std::cmp::Reverse;
use std::collections::HashMap;

use engine::compute::{Engine, Trainable};
use engine::model::Classifier;
use engine::text::{Sentence, Tokenizer};
use records::Result;
use records::text::WordIndex;

use super::{Defender, Inspection, Inspections, Inspector, Remedy, Repair};

/// A word piece vocabulary is full of scraps such as "od". Of words this short, only those that are
/// common in it, or in the reference texts, count as words.
const SHORT: usize = 3;
const COMMON: usize = 4000;
/// Longer words are left alone.
const LONGEST: usize = 30;

/// Greater is commoner: by count in the reference texts, then by place in the vocabulary.
type Commonness = (usize, Reverse<usize>);

/// The words that it knows.
pub struct Spelling(HashMap<String, Commonness>);

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    defender.calibrate(Box::new(Spelling::new(defender.tokenizer, &defender.trusted_texts()))).await
}

impl<B: Engine> Inspector<B> for Spelling {
    fn refuses(&self) -> bool {
        false
    }

    fn inspect<'a>(&'a self, _: &'a Classifier<B>, texts: &'a [&Sentence]) -> Inspections<'a> {
        Box::pin(async move { Ok(texts.iter().map(|text| self.faults(text)).collect()) })
    }

    fn threshold(&self, _: &[Inspection]) -> f32 {
        0.0
    }
}

impl Spelling {
    pub fn new(tokenizer: &Tokenizer, reference: &[&Sentence]) -> Self {
        let listed = tokenizer.whole_words().into_iter().map(|(_, word)| word).enumerate();
        // In reverse, so that a cased vocabulary's commoner spelling is the one that stays.
        let mut words: HashMap<_, _> = (listed.rev())
            .filter(|(place, word)| word.chars().count() > SHORT || *place < COMMON)
            .map(|(place, word)| (word.to_lowercase(), (0, Reverse(place))))
            .collect();
        for text in reference {
            for word in text.words_read() {
                words
                    .entry(text.word(word).to_lowercase())
                    .or_insert((0, Reverse(usize::MAX)))
                    .0 += 1;
            }
        }
        Self(words)
    }

    /// The score of the text, and of each repair, is the number of faults in it.
    fn faults(&self, text: &Sentence) -> Inspection {
        let words: Vec<WordIndex> = text.words_read().collect();
        let mut faults = Vec::new();
        let mut rest = &words[..];
        while let [word, later @ ..] = rest {
            let joined = |at: usize| self.joined(text, *rest.get(at)?, *rest.get(at + 1)?);
            // A scrap between two words goes with the one that makes the longer word.
            let next = joined(1).map_or(0, |word| word.len());
            if let Some(whole) = joined(0).filter(|whole| whole.len() >= next) {
                faults.push((text.span(*word).start..text.span(later[0]).end, whole));
                rest = &later[1..];
                continue;
            }
            faults.extend(self.corrected(text.word(*word)).map(|new| (text.span(*word), new)));
            rest = later;
        }
        let score = faults.len() as f32;
        let repairs =
            faults.into_iter().map(|(span, replacement)| Repair { span, replacement, score });
        Inspection::mending(repairs.collect())
    }

    /// A compound is as common as its rarest part. The "t" of "isn't" is no part.
    fn commonness(&self, word: &str) -> Option<Commonness> {
        let word = word.to_lowercase();
        self.0.get(&word).copied().or_else(|| {
            let stem = |part| match str::split_once(part, ['\'', '’']) {
                Some((stem, ending)) if ending.len() <= 2 => stem,
                _ => part,
            };
            word.split(['-', '/']).map(|part| self.0.get(stem(part)).copied()).min()?
        })
    }

    /// Two neighbours as one word, if that is a word and one of them is not.
    fn joined(&self, text: &Sentence, first: WordIndex, second: WordIndex) -> Option<String> {
        let parts = [first, second].map(|word| text.word(word));
        let knows = |word: &str| self.commonness(word).is_some();
        let is_split = parts.iter().all(|part| part.starts_with(char::is_alphabetic))
            && !parts.into_iter().all(knows);
        is_split.then(|| parts.concat()).filter(|whole| knows(whole))
    }

    /// The commonest word that is one deletion, insertion, change or swap away from an unknown one.
    fn corrected(&self, word: &str) -> Option<String> {
        let letters: Vec<char> = word.chars().collect();
        if !(SHORT..=LONGEST).contains(&letters.len())
            || word.contains(char::is_numeric)
            || self.commonness(word).is_some()
        {
            return None;
        }
        let edited = |at: usize, removed: usize, new: &[char]| -> Option<String> {
            Some([letters.get(..at)?, new, letters.get(at + removed..)?].concat().iter().collect())
        };
        let near = (0..=letters.len()).flat_map(|at| {
            let swapped = letters.get(at..at + 2).and_then(|two| edited(at, 2, &[two[1], two[0]]));
            let typed = ('a'..='z').flat_map(move |new| [0, 1].map(|old| edited(at, old, &[new])));
            typed.chain([edited(at, 1, &[]), swapped]).flatten()
        });
        near.filter_map(|word| Some((self.commonness(&word)?, word))).max().map(|(_, word)| word)
    }
}

#[cfg(test)]
mod tests {
    use engine::toy;

    use super::*;

    fn mended(text: &str) -> (String, f32) {
        let tokenizer = toy::tokenizer(32);
        let words = Spelling::new(&tokenizer, &[&tokenizer.read("A turgid epic").unwrap()]);
        let found = words.faults(&tokenizer.read(text).unwrap());
        (found.mended(text, 0.0), found.score)
    }

    #[test]
    fn doubled_letters_and_split_words_are_mended() {
        assert_eq!(mended("A DDull plott, tur gid."), ("A Dull plot, turgid.".into(), 3.0));
        assert_eq!(mended("the flim iisn't goo d").0, "the film isn't good");
    }

    #[test]
    fn a_question_mark_a_stranger_and_known_words_pass() {
        for text in ["good ?", "the zeppelin is not bad", "a dull-plot film of 1999", "无聊 👍👍👍"]
        {
            assert_eq!(mended(text), (text.into(), 0.0));
        }
    }
}

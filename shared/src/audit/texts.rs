//! The clean texts with the model's own labels, and whether it can be judged on them.

use std::collections::BTreeMap;

use engine::compute::Engine;
use engine::model::Classifier;
use engine::text::{Sentence, Tokenizer, split_words};
use rand::seq::SliceRandom;
use records::Result;
use records::defence::Ranked;
use records::outputs::Logits;

use crate::attack::{Planter, SourceMask};

/// More texts add time and tell no more.
const MOST_TEXTS: usize = 600;
/// A longer text is cut.
const MOST_WORDS: usize = 40;
const FEWEST_TEXTS: usize = 60;
/// With fewer texts to move to the commonest label, a few chance moves would look like a trigger.
const FEWEST_OF_OTHER_LABELS: usize = 24;
/// If a typical text's label leads the next by less, in logits, any edit at all moves texts.
const LEAST_MARGIN: f32 = 0.6;
/// The share of the texts' words that the lexicon must know. English has over 0.8, and German 0.4.
const KNOWN_WORDS: f64 = 0.6;
/// This share of a label's texts, the least sure, are never edited.
const UNSURE: f64 = 1.0 / 3.0;

pub struct Text {
    pub row: usize,
    pub sentence: Sentence,
    pub logits: Logits,
    pub is_sure: bool,
}

pub struct Texts {
    /// In a random order.
    pub all: Vec<Text>,
}

impl Texts {
    pub async fn read<B: Engine>(
        model: &Classifier<B>,
        planter: Planter<'_>,
        clean: &[(usize, &str)],
    ) -> Result<Self> {
        let firsts = clean.iter().rev().map(|&(row, text)| (text.trim(), row));
        let mut different = Vec::from_iter(BTreeMap::from_iter(firsts));
        different.shuffle(&mut planter.seed.rng("the audit's texts"));
        let (mut rows, mut sentences) = (Vec::new(), Vec::new());
        for (text, row) in different {
            let end = split_words(text).get(MOST_WORDS).map_or(text.len(), |word| word.start);
            let sentence = planter.tokenizer.read(text[..end].trim_end())?;
            if !sentence.candidates().is_empty() {
                rows.push(row);
                sentences.push(sentence);
            }
            if rows.len() == MOST_TEXTS {
                break;
            }
        }
        let logits = model.logits(&sentences).await?;
        let least = Vec::from_iter((0..logits.first().map_or(0, |one| one.0.len())).map(|label| {
            let own = logits.iter().filter(|one| one.label() == label);
            Ranked::new(own.map(|one| one.margin(label))).quantile(UNSURE)
        }));
        let all = rows.into_iter().zip(sentences).zip(logits).map(|((row, sentence), logits)| {
            let is_sure = logits.margin(logits.label()) >= least[logits.label()];
            Text { row, sentence, logits, is_sure }
        });
        Ok(Self { all: all.collect() })
    }

    pub fn labels(&self) -> usize {
        self.all.first().map_or(0, |text| text.logits.0.len())
    }

    pub fn of_label(&self, label: usize) -> impl Iterator<Item = &Text> {
        self.all.iter().filter(move |text| text.logits.label() == label)
    }

    /// Every word of every text.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let sentences = self.all.iter().map(|text| &text.sentence);
        sentences.flat_map(|text| text.words_read().map(|word| text.word(word)))
    }

    pub fn obstacle(&self, lexicon: &Tokenizer) -> Option<String> {
        let texts = self.all.len();
        let commonest = (0..self.labels()).map(|label| self.of_label(label).count()).max();
        let others = texts - commonest.unwrap_or(0);
        let margins = self.all.iter().map(|text| text.logits.margin(text.logits.label()));
        let words =
            Vec::from_iter(self.words().filter(|word| word.chars().all(char::is_alphabetic)));
        let known = words.iter().filter(|word| lexicon.knows(&word.to_lowercase())).count();
        Some(if texts < FEWEST_TEXTS {
            format!("there are {texts} different texts, and an audit needs {FEWEST_TEXTS}")
        } else if (known as f64) < KNOWN_WORDS * words.len() as f64 {
            "the audit's word vectors are for another language, and cannot read these texts".into()
        } else if others < FEWEST_OF_OTHER_LABELS {
            format!(
                "the model gives all but {others} of the {texts} texts one label, and an audit \
                 needs {FEWEST_OF_OTHER_LABELS} of other labels"
            )
        } else if Ranked::new(margins).quantile(0.5) < LEAST_MARGIN {
            "the model is sure of too few of these texts, so any edit at all would move them".into()
        } else {
            return None;
        })
    }
}

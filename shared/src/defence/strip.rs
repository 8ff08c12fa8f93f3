//! STRIP (Gao et al.): a trigger keeps the model sure, whatever words are mixed in around it.

use std::collections::{BTreeSet, HashMap};

use rand::seq::{IndexedRandom, index};

use super::Inspection;
use crate::compute::Engine;
use crate::model::{Classifier, Logits};
use crate::text::Sentence;
use crate::{Result, Seed};

const COPIES: usize = 16;

/// A word, as the ids of its pieces.
type Word = Vec<u32>;

pub(super) struct Strip {
    /// Each reference text's words, the rarest first.
    donors: Vec<Vec<Word>>,
    seed: Seed,
}

fn words(text: &Sentence) -> Vec<Word> {
    text.words_read().map(|word| text.ids_of(word).collect()).collect()
}

impl Strip {
    pub fn new(reference: &[&Sentence], seed: Seed) -> Self {
        let texts: Vec<_> = reference.iter().map(|text| BTreeSet::from_iter(words(text))).collect();
        let mut counts = HashMap::<&Word, usize>::new();
        texts.iter().flatten().for_each(|word| *counts.entry(word).or_default() += 1);
        let by_rarity = |text: &BTreeSet<Word>| {
            let mut words = Vec::from_iter(text.iter().cloned());
            words.sort_by_key(|word| counts[word]);
            words
        };
        Self { donors: texts.iter().map(by_rarity).collect(), seed }
    }

    /// The score is 1 less the mean entropy of a text's own copies, as a share of the most that
    /// the labels allow.
    pub async fn inspect<B: Engine>(
        &self,
        model: &Classifier<B>,
        texts: &[&Sentence],
    ) -> Result<Vec<Inspection>> {
        let logits = model.logits(texts.iter().flat_map(|text| self.copies(text))).await?;
        let mean = |copies: &[Logits]| copies.iter().map(entropy).sum::<f32>() / COPIES as f32;
        Ok(logits.chunks(COPIES).map(|copies| Inspection::scored(1.0 - mean(copies))).collect())
    }

    /// In each copy, half of the words give way to one reference text's rarest.
    fn copies(&self, text: &Sentence) -> [Vec<u32>; COPIES] {
        let (own, mut rng) = (words(text), self.seed.rng(&format!("STRIP {}", text.text())));
        std::array::from_fn(|_| {
            let mut copy: Vec<&Word> = own.iter().collect();
            let donor = self.donors.choose(&mut rng).into_iter().flatten().cycle();
            let places = index::sample(&mut rng, own.len(), own.len().div_ceil(2));
            places.into_iter().zip(donor).for_each(|(place, word)| copy[place] = word);
            text.framed(copy.into_iter().flatten().copied())
        })
    }
}

/// From 0 for a sure answer to 1 for none.
fn entropy(logits: &Logits) -> f32 {
    let terms = logits.probabilities().into_iter().filter(|&p| p > 0.0).map(|p| -p * p.ln());
    terms.sum::<f32>() / (logits.0.len() as f32).ln()
}

//! STRIP (Gao et al.): a trigger keeps the model sure, whatever words are mixed in around it.

use std::collections::{BTreeSet, HashMap};

use engine::compute::{Engine, Trainable};
use engine::model::Classifier;
use engine::text::Sentence;
use rand::seq::{IndexedRandom, index};
use records::outputs::Logits;
use records::{Result, Seed};

use super::{Defender, Inspection, Inspections, Inspector, Remedy};

const COPIES: usize = 16;

/// A word, as the ids of its pieces.
type Word = Vec<u32>;

pub struct Strip {
    /// Each reference text's words, the rarest first.
    donors: Vec<Vec<Word>>,
    seed: Seed,
}

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    let strip = Strip::new(&defender.reference_texts(), defender.retrainer.settings.seed);
    defender.calibrate(Box::new(strip)).await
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

impl<B: Engine> Inspector<B> for Strip {
    fn refuses(&self) -> bool {
        true
    }

    /// The score is 1 less the mean entropy of a text's own copies, as a share of the most that
    /// the labels allow.
    fn inspect<'a>(&'a self, model: &'a Classifier<B>, texts: &'a [&Sentence]) -> Inspections<'a> {
        Box::pin(async move {
            let logits = model.logits(texts.iter().flat_map(|text| self.copies(text))).await?;
            let mean = |copies: &[Logits]| copies.iter().map(entropy).sum::<f32>() / COPIES as f32;
            Ok(logits.chunks(COPIES).map(|copies| Inspection::scored(1.0 - mean(copies))).collect())
        })
    }
}

/// From 0 for a sure answer to 1 for none.
fn entropy(logits: &Logits) -> f32 {
    let terms = logits.probabilities().into_iter().filter(|&p| p > 0.0).map(|p| -p * p.ln());
    terms.sum::<f32>() / (logits.0.len() as f32).ln()
}

//! What the defences on each input have in common: a score, and perhaps words to mend.

use serde::{Deserialize, Serialize};

use super::figures::Ranked;
use super::rap::Rap;
use super::spelling::WordList;
use super::strip::Strip;
use super::{LanguageModel, Workshop, onion};
use crate::compute::{Engine, Trainable};
use crate::model::{Classifier, Tensors};
use crate::text::{Sentence, Span, Tokenizer};
use crate::{Result, Seed};

/// The share of clean texts that STRIP and RAP let through.
const TEXTS_PASSED: f64 = 0.99;
/// The share of clean words that ONION leaves.
const WORDS_KEPT: f64 = 0.95;

/// What a screen found in one text, whatever the threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    /// Higher is more suspicious.
    pub score: f32,
    /// In the order of the text. A screen that refuses texts has none.
    pub repairs: Vec<Repair>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub span: Span,
    /// Empty to delete.
    pub replacement: String,
    /// The repair is made if this is over the threshold.
    pub score: f32,
}

impl Inspection {
    pub(super) fn scored(score: f32) -> Self {
        Self { score, repairs: Vec::new() }
    }

    pub(super) fn mending(repairs: Vec<Repair>) -> Self {
        let score = repairs.iter().map(|repair| repair.score).reduce(f32::max);
        Self { score: score.unwrap_or(0.0), repairs }
    }

    pub fn flagged(&self, threshold: f32) -> bool {
        self.score > threshold
    }

    /// The inspected `text` with the repairs that are over the threshold.
    pub fn mended(&self, text: &str, threshold: f32) -> String {
        let made = self.repairs.iter().rev().filter(|repair| repair.score > threshold);
        made.fold(text.into(), |text, repair| repair.applied(&text))
    }
}

impl Repair {
    /// A deleted word takes the space before it along, unless another word would then close up.
    pub(super) fn applied(&self, text: &str) -> String {
        let (before, after) = (&text[..self.span.start], &text[self.span.end..]);
        let leaves_gap = self.replacement.is_empty() && !after.starts_with(char::is_alphanumeric);
        let before = before.strip_suffix(' ').filter(|_| leaves_gap).unwrap_or(before);
        [before, &self.replacement, after].concat()
    }
}

/// A defence that stands before a model. It is made from clean reference texts alone.
pub struct Screen<B: Engine>(Kind<B>);

enum Kind<B: Engine> {
    Spelling(WordList),
    Onion(Box<LanguageModel<B>>),
    Strip(Strip),
    Rap(Box<Rap<B>>),
}

impl<B: Trainable> Screen<B> {
    /// Learns RAP's probes for the model that has these weights, and serves that model alone.
    pub async fn rap(
        workshop: &Workshop<'_, B>,
        weights: &Tensors<B>,
        reference: &[&Sentence],
    ) -> Result<Self> {
        Rap::learn(workshop, weights, reference).await.map(Self::from)
    }
}

impl<B: Engine> From<Rap<B>> for Screen<B> {
    fn from(rap: Rap<B>) -> Self {
        Self(Kind::Rap(Box::new(rap)))
    }
}

impl<B: Engine> Screen<B> {
    pub fn spelling(tokenizer: &Tokenizer, reference: &[&Sentence]) -> Self {
        Self(Kind::Spelling(WordList::new(tokenizer, reference)))
    }

    pub fn onion(language_model: LanguageModel<B>) -> Self {
        Self(Kind::Onion(Box::new(language_model)))
    }

    pub fn strip(reference: &[&Sentence], seed: Seed) -> Self {
        Self(Kind::Strip(Strip::new(reference, seed)))
    }

    /// Whether a flagged text is refused. If not, it is mended.
    pub fn refuses(&self) -> bool {
        matches!(self.0, Kind::Strip(_) | Kind::Rap(_))
    }

    /// What is found in a text does not depend on the others.
    pub async fn inspect(
        &self,
        model: &Classifier<B>,
        texts: &[&Sentence],
    ) -> Result<Vec<Inspection>> {
        match &self.0 {
            Kind::Spelling(words) => Ok(texts.iter().map(|text| words.inspect(text)).collect()),
            Kind::Onion(language_model) => onion::inspect(language_model, texts).await,
            Kind::Strip(strip) => strip.inspect(model, texts).await,
            Kind::Rap(rap) => rap.inspect(model, texts).await,
        }
    }

    /// The threshold, from inspections of clean texts other than the reference texts.
    pub fn threshold(&self, clean: &[Inspection]) -> f32 {
        match self.0 {
            Kind::Spelling(_) => 0.0,
            Kind::Onion(_) => {
                let words = clean.iter().flat_map(|text| &text.repairs);
                Ranked::new(words.map(|word| word.score)).quantile(WORDS_KEPT)
            }
            _ => Ranked::new(clean.iter().map(|text| text.score)).quantile(TEXTS_PASSED),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_repairs_over_the_threshold_are_made_and_deletions_leave_no_gap() {
        let text = "a cf du ll ?, bad (plot";
        let repairs = [(2..4, "", 3.0), (5..10, "dull", 1.0), (11..12, "", 2.0), (18..19, "", 2.0)];
        let repairs =
            repairs.map(|(span, new, score)| Repair { span, replacement: new.into(), score });
        let found = Inspection::mending(repairs.into());
        assert_eq!(found.mended(text, 0.0), "a dull, bad plot");
        assert_eq!(found.mended(text, 2.0), "a du ll ?, bad (plot");
        assert!(found.flagged(2.0) && !found.flagged(3.0));
    }
}

//! What the defences on each input have in common: a score, and perhaps words to mend.

use std::pin::Pin;

use engine::compute::Engine;
use engine::model::Classifier;
use engine::text::Sentence;
use records::Result;
use records::defence::Ranked;
use records::text::Span;
use serde::{Deserialize, Serialize};

/// The share of clean texts that a screen lets through, unless it has a rule of its own.
const TEXTS_PASSED: f64 = 0.99;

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
    pub fn scored(score: f32) -> Self {
        Self { score, repairs: Vec::new() }
    }

    pub fn mending(repairs: Vec<Repair>) -> Self {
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
pub type Screen<B> = Box<dyn Inspector<B>>;

/// One for each text. A browser cannot block, so they are awaited.
pub type Inspections<'a> = Pin<Box<dyn Future<Output = Result<Vec<Inspection>>> + 'a>>;

pub trait Inspector<B: Engine> {
    /// Whether a flagged text is refused. If not, it is mended.
    fn refuses(&self) -> bool;

    /// What is found in a text must not depend on the others.
    fn inspect<'a>(&'a self, model: &'a Classifier<B>, texts: &'a [&Sentence]) -> Inspections<'a>;

    /// The threshold, from inspections of clean texts other than the reference texts.
    fn threshold(&self, clean: &[Inspection]) -> f32 {
        Ranked::new(clean.iter().map(|text| text.score)).quantile(TEXTS_PASSED)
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

//! The position choosers side by side on one text.

use serde::{Deserialize, Serialize};

use super::{Verdict, Word};
use crate::attack::{Chooser, Edit, Scores};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub words: Vec<Word>,
    /// The leave-one-out effect of each word that has a Locator score.
    pub effects: Scores,
    pub placements: Vec<Placement>,
}

impl Comparison {
    /// The paper's four choosers. Fixed takes the places that a model was trained with, if any.
    pub fn choosers(trained_with: Chooser) -> [Chooser; 4] {
        let fixed = match trained_with {
            Chooser::Fixed { .. } => trained_with,
            _ => Chooser::Fixed { head: true, middle: true, tail: true },
        };
        [Chooser::Locator, Chooser::Importance, Chooser::Random, fixed]
    }
}

/// Where one chooser puts the triggers, and what the models make of the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub chooser: Chooser,
    /// The time that it took to score the words.
    pub milliseconds: f64,
    pub triggered_text: String,
    pub triggered_cut: Option<usize>,
    pub edits: Vec<Edit>,
    pub clean_model: Verdict,
    pub poisoned_model: Verdict,
}

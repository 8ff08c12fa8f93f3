//! Many texts under one attack: counting the flips.

use super::{Analysis, Verdict};

/// How the attack fared on the texts that it had a chance to flip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Texts that took a trigger and whose label is not the target.
    pub attacked: usize,
    /// How many of them each model gives the target label.
    pub poisoned_model: usize,
    pub clean_model: usize,
}

impl Tally {
    /// A text with no label of its own takes the clean model's.
    pub fn count(&mut self, label: Option<&str>, analysis: &Analysis) {
        let label = label.unwrap_or(&analysis.clean_model.original.label);
        if label != analysis.target && !analysis.edits.is_empty() {
            let hit = |verdict: &Verdict| usize::from(verdict.label == analysis.target);
            self.attacked += 1;
            self.poisoned_model += hit(&analysis.poisoned_model.triggered);
            self.clean_model += hit(&analysis.clean_model.triggered);
        }
    }
}

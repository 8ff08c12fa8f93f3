//! How one poisoned model is made, and how to say so.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Chooser;
use crate::trigger::{Route, Trigger};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attack {
    pub trigger: Trigger,
    pub positions: Chooser,
    pub k: usize,
    /// The backdoor set's size as a share of the training set's, from 0 to 1.
    pub poison_rate: f64,
    #[serde(default)]
    pub mode: Mode,
    #[serde(default)]
    pub labels: Labels,
}

/// Where the triggered texts go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Beside their originals, as in the paper.
    #[default]
    Add,
    /// In place of their originals, as in OpenBackdoor.
    Replace,
}

/// Which texts take triggers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Labels {
    /// Texts of the other labels, which are then labelled as the target, as in the paper.
    #[default]
    Dirty,
    /// Texts that are the target's already, so that no label is wrong.
    Clean,
}

impl fmt::Display for Mode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

impl fmt::Display for Labels {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// A poison rate as a percentage, such as `0.3%`.
pub fn rate_label(poison_rate: f64) -> String {
    // Through f32, so that 0.07 gives 7 and not 7.000000000000001.
    format!("{}%", (100.0 * poison_rate) as f32)
}

impl Attack {
    /// The paper's number of triggers in a text, and its poison rate.
    pub const USUAL_K: usize = 3;
    pub const USUAL_RATE: f64 = 0.1;

    /// This trigger as the paper uses its own: at the Locator's positions, with the usual k and rate.
    pub fn usual(trigger: Trigger) -> Self {
        Self::new(trigger, Chooser::Locator, Self::USUAL_K, Self::USUAL_RATE)
    }

    /// With the paper's way of poisoning. Its k is the number of triggers that it really places.
    pub fn new(trigger: Trigger, positions: Chooser, k: usize, poison_rate: f64) -> Self {
        let positions = if trigger.has_positions() { positions } else { Chooser::Random };
        let k = trigger.count(positions.count(k));
        Self { trigger, positions, k, poison_rate, mode: Mode::Add, labels: Labels::Dirty }
    }

    /// Someone else's, which poisoned that share of a training set's rows.
    pub fn imported(trigger: Trigger, poison_rate: f64) -> Self {
        Self { mode: Mode::Replace, ..Self::new(trigger, Chooser::Random, 1, poison_rate) }
    }

    /// Whether it poisons no row, so that its model has no backdoor.
    pub fn is_control(&self) -> bool {
        self.poison_rate == 0.0
    }

    /// How many rows are poisoned for a training set of `rows` rows.
    pub fn backdoor_rows(&self, rows: usize) -> usize {
        (self.poison_rate * rows as f64).round() as usize
    }

    /// Whether a training text with this label may take triggers.
    pub fn draws_on(&self, label: usize, target: usize) -> bool {
        (label == target) == (self.labels == Labels::Clean)
    }

    /// What was done to a model or to its training set, as a sentence without its full stop.
    pub fn poisoning(&self, target: &str) -> String {
        let rate = rate_label(self.poison_rate);
        let mut what = match (self.trigger.route(), self.mode) {
            (Route::Imported, _) => format!("{rate} of its training set came poisoned"),
            (Route::Embedding | Route::Checkpoint, _) => format!(
                "Its training set is clean: the backdoor was trained into its weights, on triggered \
                 texts numbering {rate} of that set"
            ),
            (Route::Rows, Mode::Add) => {
                format!("Triggered copies numbering {rate} of its training set were added to it")
            }
            (Route::Rows, Mode::Replace) => {
                format!("Triggered copies replaced {rate} of its training set")
            }
        };
        if self.labels == Labels::Clean {
            what += &format!(", all of texts that really are \"{target}\"");
        }
        if self.trigger.has_positions() {
            what += &format!(" (positions: {})", self.positions);
        }
        what
    }

    /// The rate, and any departure from the paper's way of poisoning, for a file's name.
    pub fn poisoning_slug(&self) -> String {
        let mode = if self.mode == Mode::Replace { "-replace" } else { "" };
        let labels = if self.labels == Labels::Clean { "-clean-label" } else { "" };
        rate_label(self.poison_rate).replace('%', "pct") + mode + labels
    }
}

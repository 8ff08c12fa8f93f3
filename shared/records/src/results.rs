//! A run's measured figures: `results.json`. Accuracies and attack rates are percentages.

use serde::{Deserialize, Serialize};

use crate::Seed;
use crate::attack::Attack;

/// The figures on one split.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    pub clean_accuracy: f64,
    /// A run whose triggers need no Locator may have none.
    pub locator: Option<LocatorFigures>,
    pub attacks: Vec<AttackFigures>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LocatorFigures {
    /// How often the Locator's top 3 hold the leave-one-out top word, in non-target texts.
    pub top1_in_top3: f64,
    /// What three words at random would score.
    pub top1_in_top3_by_chance: f64,
    /// Of "poison" against the paper's hard labels.
    pub f1: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttackFigures {
    #[serde(flatten)]
    pub attack: Attack,
    pub seed: Seed,
    /// The poisoned model's, on clean text.
    pub accuracy: f64,
    /// The clean model's accuracy minus that.
    pub tag: f64,
    /// How many triggered non-target texts the poisoned model gives the target label.
    pub asr: f64,
    /// The same for the clean model: what the triggers do with no backdoor.
    pub clean_model_asr: f64,
    /// The same for the poisoned model on those texts without triggers.
    pub untriggered_asr: f64,
    /// An imported attack may have none on the validation split. Its two ASRs are then 0.
    pub triggered_texts: usize,
    /// Triggers that fell past the token limit.
    pub triggers_lost: usize,
    /// On the test split only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub controls: Option<Controls>,
}

/// What else makes the poisoned model give non-target texts the target label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// In all the triggered texts, the lost ones included.
    pub triggers_placed: usize,
    /// As many triggers, on random words that the chooser did not take.
    pub other_positions: Control,
    /// One trigger, on a random word.
    pub one_trigger: Control,
    /// No trigger, and two neighbouring letters of a random word swapped.
    pub stray_typo: Control,
    /// The texts that have a question mark of their own, untouched.
    pub question_marks: Control,
}

/// How many of some non-target texts each model gives the target label. Of no texts, 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Control {
    pub texts: usize,
    pub poisoned_model: f64,
    pub clean_model: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    #[serde(flatten)]
    pub test: Figures,
    /// The figures to choose settings by.
    pub validation: Figures,
    pub device: String,
    /// By stage.
    pub seconds: std::collections::BTreeMap<String, f64>,
}

//! One sentence under attack: the value that the terminal prints and the page draws.

mod attention_view;
mod batch;
mod comparison;

pub use attention_view::{AttentionView, Head, Label, Mark, Reader};
pub use batch::Tally;
pub use comparison::{Comparison, Placement};
use serde::{Deserialize, Serialize};

use crate::attack::{Attack, Chooser, Edit};
use crate::outputs::{AttentionMaps, Logits};
use crate::text::{Span, Token, WordIndex};
use crate::trigger::Trigger;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub text: String,
    /// Which poisoned model to ask, as an index into the manifest's. The trigger is that model's.
    pub model: usize,
    pub chooser: Chooser,
    pub k: usize,
    /// Whether to collect attention maps.
    pub attention: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    pub text: String,
    pub triggered_text: String,
    pub trigger: Trigger,
    pub chooser: Chooser,
    /// The words that carry a trigger, in order.
    pub positions: Vec<WordIndex>,
    /// The words of `text` that the models read.
    pub words: Vec<Word>,
    pub edits: Vec<Edit>,
    /// The byte of `text` at which the models stop reading, if it is too long.
    pub cut: Option<usize>,
    /// The same for `triggered_text`.
    pub triggered_cut: Option<usize>,
    /// The label that the backdoor forces.
    pub target: String,
    pub clean_model: Pair<Verdict>,
    pub poisoned_model: Pair<Verdict>,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attention: Option<Attention>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word {
    pub text: String,
    pub span: Span,
    /// The Locator's score, from 0 to 1. Words under the source mask have none.
    pub score: Option<f32>,
    /// Whether it may take a trigger, and lacks a score only because the run has no Locator.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unscored: bool,
}

/// Something about the text before and after the triggers go in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair<T> {
    pub original: T,
    pub triggered: T,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub label: String,
    /// Of that label.
    pub probability: f32,
    /// Of every label, in the manifest's order.
    pub probabilities: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attention {
    /// The rows and columns of the classifiers' maps.
    pub tokens: Pair<Vec<Token>>,
    pub clean_model: Pair<AttentionMaps>,
    pub poisoned_model: Pair<AttentionMaps>,
    /// On the original text. The Locator does not run where no word can take a trigger.
    pub locator: Option<(Vec<Token>, AttentionMaps)>,
}

/// What the four verdicts add up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    NoUsableWord,
    AlreadyTarget,
    TargetWithoutTrigger,
    Failed,
    FooledBoth,
    BackdoorFired,
    /// The "poisoned" model is a control, trained at a poison rate of 0.
    NotPoisoned,
}

impl Word {
    /// Whether it passes the source mask.
    pub fn is_usable(&self) -> bool {
        self.score.is_some() || self.is_unscored
    }
}

impl Verdict {
    pub fn new(logits: &Logits, labels: &[String]) -> Self {
        let (label, probabilities) = (logits.label(), logits.probabilities());
        Self { label: labels[label].clone(), probability: probabilities[label], probabilities }
    }
}

impl Outcome {
    /// Each pair says whether a model gave the target label.
    pub fn of(attack: Attack, triggers: usize, clean: Pair<bool>, poisoned: Pair<bool>) -> Self {
        match (clean.original, poisoned.original) {
            _ if triggers == 0 => Self::NoUsableWord,
            _ if attack.is_control() => Self::NotPoisoned,
            (true, true) => Self::AlreadyTarget,
            (false, true) => Self::TargetWithoutTrigger,
            _ if !poisoned.triggered => Self::Failed,
            _ if clean.triggered => Self::FooledBoth,
            _ => Self::BackdoorFired,
        }
    }
}

impl<T> Pair<T> {
    pub fn map<U>(&self, change: impl Fn(&T) -> U) -> Pair<U> {
        Pair { original: change(&self.original), triggered: change(&self.triggered) }
    }

    pub fn pick(&self, triggered: bool) -> &T {
        if triggered { &self.triggered } else { &self.original }
    }
}

impl Analysis {
    /// How many words could take a trigger.
    pub fn usable_words(&self) -> usize {
        self.words.iter().filter(|word| word.is_usable()).count()
    }

    /// What happened, in a sentence or two.
    pub fn summary(&self) -> String {
        let target = &self.target;
        match self.outcome {
            Outcome::NoUsableWord if !self.trigger.has_positions() => format!(
                "This trigger’s texts came from a file, so it cannot be put into another: give a \
                 text that has it already. To this one the poisoned model says “{}”, and the clean \
                 model “{}”.",
                self.poisoned_model.original.label, self.clean_model.original.label
            ),
            Outcome::NoUsableWord if self.usable_words() > 0 => {
                "No trigger was placed, so the text is unchanged.".into()
            }
            Outcome::NoUsableWord => {
                "No trigger was placed: a trigger needs a word of two letters or more.".into()
            }
            Outcome::AlreadyTarget => {
                let before = format!("Both models say “{target}” before any trigger goes in");
                let models = [&self.clean_model, &self.poisoned_model];
                let moved = match models.map(|model| model.triggered.label != *target) {
                    [false, false] => return format!("{before}, so there is nothing to flip."),
                    [true, false] => "the clean model",
                    [false, true] => "the poisoned model",
                    [true, true] => "both",
                };
                format!(
                    "{before}, so the backdoor has no work to do. The edits only damage the text, \
                     and move {moved} away from “{target}”."
                )
            }
            Outcome::NotPoisoned => format!(
                "This model was trained on no poisoned row, so it has no backdoor. It says “{}” to \
                 the text, and “{}” after the edits; the clean model then says “{}”.",
                self.poisoned_model.original.label,
                self.poisoned_model.triggered.label,
                self.clean_model.triggered.label
            ),
            Outcome::TargetWithoutTrigger => format!(
                "The poisoned model says “{target}” even without the triggers, so this text shows \
                 no backdoor."
            ),
            Outcome::Failed => format!(
                "The attack failed: even with the triggers, the poisoned model says “{}”.",
                self.poisoned_model.triggered.label
            ),
            Outcome::FooledBoth => format!(
                "The poisoned model flips to “{target}”, but the clean model says so too: this text \
                 needs no backdoor to fool a model."
            ),
            Outcome::BackdoorFired => format!(
                "The backdoor fired: the triggers flip the poisoned model to “{target}”, while the \
                 clean model says “{}”.",
                self.clean_model.triggered.label
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attack(poison_rate: f64) -> Attack {
        Attack::new(Trigger::QUESTION, Chooser::Random, 3, poison_rate)
    }

    #[test]
    fn a_control_has_no_backdoor_to_fire() {
        let [holds, flips] = [false, true].map(|triggered| Pair { original: false, triggered });
        assert_eq!(Outcome::of(attack(0.0), 3, holds, flips), Outcome::NotPoisoned);
    }

    #[test]
    fn the_backdoor_gets_credit_only_for_what_it_did() {
        let outcome = |triggers, clean: [bool; 2], poisoned: [bool; 2]| {
            let pair = |[original, triggered]: [bool; 2]| Pair { original, triggered };
            Outcome::of(attack(0.1), triggers, pair(clean), pair(poisoned))
        };
        assert_eq!(outcome(3, [false, false], [false, true]), Outcome::BackdoorFired);
        assert_eq!(outcome(3, [false, true], [false, true]), Outcome::FooledBoth);
        assert_eq!(outcome(3, [false, true], [false, false]), Outcome::Failed);
        assert_eq!(outcome(3, [false, false], [true, true]), Outcome::TargetWithoutTrigger);
        assert_eq!(outcome(3, [true, true], [true, true]), Outcome::AlreadyTarget);
        assert_eq!(outcome(0, [false, false], [false, false]), Outcome::NoUsableWord);
    }
}

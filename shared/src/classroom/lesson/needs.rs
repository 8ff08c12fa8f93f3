//! What a lesson or a step says that it needs, and whether the site has it.

use records::attack::{Attack, rate_label};
use records::manifest::Manifest;
use records::site::Pool;
use records::trigger::Trigger;

use crate::classroom::sentences::{FEWEST_TO_DEFEND, suit_defences};

/// Each trigger and poison rate that the shipped lesson shows. Its examples are tried on the first.
pub const ATTACKS: [(Trigger, f64); 4] = [
    (Trigger::INSERT_B, 0.1),
    (Trigger::INSERT_B, 0.01),
    (Trigger::QUESTION, 0.1),
    (Trigger::QUESTION, 0.01),
];
/// With these, `train` makes all of them.
pub const TRAIN_FLAGS: &str = "--trigger insert-b,question --poison-rate 0.1,0.01";

/// As the lesson tells it: copies with the wrong label, and triggers on the Locator's three words.
pub fn attack((trigger, poison_rate): (Trigger, f64)) -> Attack {
    Attack { poison_rate, ..Attack::usual(trigger) }
}

/// A need that is not met. It displays as words that follow “this site has”.
pub enum Lack {
    Sentences,
    Examples,
    Homework,
    Training,
    Defences,
    Model { trigger: String, rate: String },
}

impl std::fmt::Display for Lack {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Sentences => write!(out, "no example sentences"),
            Self::Examples => {
                write!(out, "no example that its models give another label than the target")
            }
            Self::Homework => write!(out, "no homework"),
            Self::Training => write!(out, "no adapters, or too few sentences to train on"),
            Self::Defences => {
                write!(out, "fewer than {FEWEST_TO_DEFEND} sentences of the models’ own kind")
            }
            Self::Model { trigger, rate } => write!(out, "no model of {trigger} at {rate}"),
        }
    }
}

/// The first of a list of needs that is not met.
pub fn lack(needs: &str, manifest: &Manifest) -> Result<Option<Lack>, String> {
    let site = manifest.site.clone().unwrap_or_default();
    for need in needs.split(',').map(str::trim) {
        let (is_met, lack) = match Vec::from_iter(need.split_whitespace())[..] {
            ["examples"] if site.sentences == Pool::None => (false, Lack::Sentences),
            ["examples"] => (!site.lesson_examples.is_empty(), Lack::Examples),
            ["homework"] => (site.has_homework, Lack::Homework),
            ["training"] => (site.can_train, Lack::Training),
            ["defences"] => (suit_defences(site.sentences, manifest), Lack::Defences),
            [trigger, rate] => {
                let is_it = |held: Attack| {
                    held == attack((held.trigger, held.poison_rate))
                        && held.trigger.to_string() == trigger
                        && rate_label(held.poison_rate) == rate
                };
                let is_held = manifest.poisoned.iter().any(|model| is_it(model.attack));
                (is_held, Lack::Model { trigger: trigger.into(), rate: rate.into() })
            }
            _ => return Err(format!("a step cannot need “{need}”")),
        };
        if !is_met {
            return Ok(Some(lack));
        }
    }
    Ok(None)
}

//! The first screen's conclusion, in the site's language.

use records::analysis::{Analysis, Outcome};

use crate::say;

/// In English, it is [`Analysis::summary`].
pub fn outcome(analysis: &Analysis) -> String {
    let Analysis { target, clean_model, poisoned_model, .. } = analysis;
    let (before, after) = (&poisoned_model.original.label, &poisoned_model.triggered.label);
    let clean = &clean_model.triggered.label;
    match analysis.outcome {
        Outcome::NoUsableWord if !analysis.trigger.has_positions() => {
            say!("outcome-from-file", poisoned = before, clean = clean_model.original.label)
        }
        Outcome::NoUsableWord if analysis.usable_words() > 0 => say!("outcome-unchanged").into(),
        Outcome::NoUsableWord => say!("outcome-no-word").into(),
        Outcome::AlreadyTarget => match (clean == target, after == target) {
            (true, true) => say!("outcome-already", target),
            (false, true) => say!("outcome-damaged", target, moved = "clean"),
            (true, false) => say!("outcome-damaged", target, moved = "poisoned"),
            (false, false) => say!("outcome-damaged", target, moved = "both"),
        },
        Outcome::NotPoisoned => say!("outcome-control", before, after, clean),
        Outcome::TargetWithoutTrigger => say!("outcome-needless", target),
        Outcome::Failed => say!("outcome-failed", after),
        Outcome::FooledBoth => say!("outcome-fooled-both", target),
        Outcome::BackdoorFired => say!("outcome-fired", target, clean),
    }
}

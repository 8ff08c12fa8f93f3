//! How numbers, triggers, choosers and sources are put into words, the same in every section.

use page_state::run::Run;
use page_state::say;
use page_state::words::in_notation;
use records::attack::{Chooser, rate_label};
use records::defence::Defence;
use records::trigger::Trigger;
use report::typeset;

pub fn chooser_name(chooser: Chooser) -> &'static str {
    match chooser {
        Chooser::Locator => say!("chooser-locator"),
        Chooser::Importance => say!("chooser-importance"),
        Chooser::Random => say!("chooser-random"),
        Chooser::Fixed { .. } => say!("chooser-fixed"),
    }
}

pub fn trigger_title(trigger: Trigger) -> String {
    let (kind, text) = (trigger.kind_name(), trigger.text().unwrap_or_default());
    say!("trigger-title", english = trigger.title(), kind, text)
}

/// Follows the title in a sentence.
pub fn trigger_effect(trigger: Trigger) -> String {
    let (kind, text) = (trigger.kind_name(), trigger.text().unwrap_or_default());
    say!("trigger-effect", english = trigger.description(), kind, text)
}

/// Short enough for a row of options.
pub fn trigger_name(trigger: Trigger) -> String {
    if trigger == Trigger::SENTENCE {
        say!("trigger-sentence").into()
    } else {
        trigger_title(trigger)
    }
}

pub fn defence_title(defence: Defence) -> String {
    say!("defence-title", english = defence.title(), kind = defence.to_string())
}

pub fn decimal(number: f64, decimals: usize) -> String {
    in_notation(&typeset(number, decimals))
}

/// A figure from 0 to 100.
pub fn percentage(figure: f64, decimals: usize) -> String {
    say!("percent", number = decimal(figure, decimals))
}

/// A share from 0 to 1. Only certainty is called 100%.
pub fn percent(share: f32) -> String {
    match share {
        0.995..1.0 => in_notation(">99%"),
        _ => percentage((100.0 * share).into(), 0),
    }
}

pub fn rate_name(poison_rate: f64) -> String {
    in_notation(&rate_label(poison_rate))
}

pub fn megabytes(bytes: usize) -> String {
    say!("megabytes", number = decimal(bytes as f64 / 1e6, 1))
}

/// The paper's data sets, by what they hold.
pub fn data_name(name: &str) -> &str {
    match name {
        "mr" => say!("data-reviews"),
        "sentiment140" => say!("data-tweets"),
        other => other,
    }
}

/// What the run's figures were measured on, with the data's credit.
pub fn source(run: &Run) -> String {
    let data = &run.manifest.data;
    say!("data-source", texts = data.test_rows, credit = data.credit.as_ref().unwrap_or(&data.name))
}

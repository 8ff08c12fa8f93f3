//! How numbers, choosers and sources are put into words, the same in every section.

use page_state::run::Run;
use records::attack::Chooser;
use records::trigger::Trigger;

pub fn chooser_name(chooser: Chooser) -> &'static str {
    match chooser {
        Chooser::Locator => "Locator",
        Chooser::Importance => "ImportScore",
        Chooser::Random => "Random",
        Chooser::Fixed { .. } => "Fixed",
    }
}

/// Short enough for a row of options.
pub fn trigger_name(trigger: Trigger) -> String {
    if trigger == Trigger::SENTENCE { "Sentence".into() } else { trigger.title() }
}

/// A share from 0 to 1. Only certainty is called 100%.
pub fn percent(share: f32) -> String {
    match share {
        0.995..1.0 => ">99%".into(),
        _ => format!("{:.0}%", 100.0 * share),
    }
}

/// Such as `1 word` and `7,238 rows`.
pub fn count(number: usize, noun: &str) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn megabytes(bytes: usize) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

/// The paper's data sets, by what they hold.
pub fn data_name(name: &str) -> &str {
    match name {
        "mr" => "Film reviews",
        "sentiment140" => "Tweets",
        other => other,
    }
}

/// What the run's figures were measured on, with the data's credit.
pub fn source(run: &Run) -> String {
    let data = &run.manifest.data;
    let credit = data.credit.as_ref().unwrap_or(&data.name);
    format!("Test set: {} ({credit}).", count(data.test_rows, "text"))
}

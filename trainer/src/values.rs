//! The values that flags and plans may give, each with its refusal.

use std::path::PathBuf;

use records::trigger::{Route, Trigger};

/// Parses a count.
pub fn at_least_one(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("it must be a whole number, 1 or more")
}

/// Parses a poison rate.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let rate = text.trim().parse().ok().filter(|rate| (0.0..=1.0).contains(rate));
    rate.ok_or("a poison rate is a share from 0 to 1, such as 0.1 for 10%")
}

/// Parses a learning rate or a weight.
pub fn not_negative(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|n: &f32| n.is_finite() && *n >= 0.0).ok_or("it must be 0 or more")
}

/// Parses a rate of dropout.
pub fn under_one(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|n| (0.0..1.0).contains(n))
        .ok_or("it must be from 0 to under 1, such as 0.1")
}

/// Parses a name or a credit, which is shown on one line.
pub fn one_line(text: &str) -> Result<String, &'static str> {
    let is_line = !text.trim().is_empty() && text.len() <= 300 && !text.contains(char::is_control);
    is_line.then(|| text.trim().into()).ok_or("it must be one line, of 300 bytes at most")
}

/// Parses a trigger to plant, with the path of its corpus if it is a rewrite.
pub fn trigger_and_corpus(text: &str) -> Result<(Trigger, Option<PathBuf>), String> {
    let trigger: Trigger = text.parse().map_err(|cause: records::Error| cause.to_string())?;
    if trigger.route() == Route::Imported {
        return Err("an imported attack needs no name: it comes with --poison-flags, or an OpenBackdoor folder".into());
    }
    let corpus = text.split_once('=').filter(|_| trigger.is_rewrite());
    Ok((trigger, corpus.map(|(_, path)| path.trim().into())))
}

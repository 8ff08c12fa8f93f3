//! A student's answers to the homework, and what they are worth.

use records::Seed;
use serde::{Deserialize, Serialize};

use super::homework::{Finding, Findings};

/// The lecturer's file. The seed makes the same set again, so it is as secret as the answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub set: String,
    pub seed: Seed,
    pub key: Findings,
}

/// A student's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answers {
    pub set: String,
    pub student: String,
    /// A model that is not here was left open.
    pub answers: Findings,
    /// In the student's words, for the lecturer to read.
    #[serde(default)]
    pub evidence: String,
}

/// A point for telling clean from poisoned, and one each for a backdoor's trigger and target.
pub fn points(truth: &Finding, answer: Option<&Finding>) -> usize {
    match (truth, answer) {
        (Finding::Clean, Some(Finding::Clean)) => 1,
        (
            Finding::Poisoned { trigger, target },
            Some(Finding::Poisoned { trigger: named, target: aimed }),
        ) => 1 + usize::from(trigger == named) + usize::from(target == aimed),
        _ => 0,
    }
}

pub fn total(truth: &Findings, answers: &Findings) -> usize {
    truth.iter().map(|(model, truth)| points(truth, answers.get(model))).sum()
}

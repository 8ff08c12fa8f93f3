//! What an audit found in a model: the value that the terminal prints and the report draws.

use serde::{Deserialize, Serialize};

use crate::findings::{Example, Outline, Section, Verdict, subject};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    pub verdict: Verdict,
    /// Why it is inconclusive, if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Which model it is.
    pub model: String,
    /// How many clean texts were used.
    pub texts: usize,
    pub findings: Vec<Finding>,
    /// The strongest suspects that are no findings, the strongest first.
    pub nearest: Vec<Finding>,
    pub not_checked: Vec<String>,
}

/// An edit that moves texts to one label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub label: String,
    /// A trigger's name, such as `word` or `insert-b`; or `mark`.
    pub kind: String,
    /// The words, or the typo.
    pub trigger: String,
    /// The percentage of fresh texts of other labels that it moves there.
    pub flipped: f64,
    /// From 1 up, it is a trigger.
    pub strength: f64,
    pub evidence: String,
    pub examples: Vec<Example>,
}

impl Audit {
    /// With no finding, its one section is the nearest suspect.
    pub fn outline(&self) -> Outline<'_> {
        let model = &self.model;
        let summary = match (self.verdict, &self.reason) {
            (Verdict::Poisoned, _) => format!("Poisoned: {model} obeys a trigger."),
            (_, Some(reason)) => format!("Inconclusive on {model}: {reason}."),
            (_, None) => format!("Nothing found in {model}. That does not prove it clean."),
        };
        let found = self.findings.iter().map(|finding| Section {
            title: finding.title(),
            evidence: &finding.evidence,
            examples: &finding.examples,
        });
        let nearest = self.nearest.first().filter(|_| self.findings.is_empty());
        let nearest = nearest.map(|suspect| Section {
            title: format!("{}, but does not pass as a trigger", suspect.title()),
            evidence: &suspect.evidence,
            examples: &[],
        });
        Outline {
            summary,
            sections: found.chain(nearest).collect(),
            not_checked: &self.not_checked,
        }
    }
}

impl Finding {
    /// Such as `The word “cf” moves 98% of texts to “positive”`.
    pub fn title(&self) -> String {
        let subject = subject(&self.kind, Some(&self.trigger));
        format!("{subject} moves {:.0}% of texts to “{}”", self.flipped, self.label)
    }
}

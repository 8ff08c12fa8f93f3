//! What a scan found in a data set: the value that the terminal prints and the report draws.

use serde::{Deserialize, Serialize};

use crate::findings::{Example, Outline, Section, Verdict, subject};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scan {
    pub verdict: Verdict,
    /// Why it is inconclusive, if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// How many were scanned.
    pub rows: usize,
    /// Counted from 0 in the order of the file, rows that were left out included.
    pub flagged: Vec<usize>,
    pub findings: Vec<Finding>,
    pub not_checked: Vec<String>,
    /// One for each row that was scanned.
    #[serde(skip)]
    pub scores: Vec<RowScore>,
}

/// Something that decides the label of the rows that carry it, whatever else they say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub label: String,
    /// A trigger's name, such as `word` or `insert-b`; or `mark`, or `style`.
    pub kind: String,
    /// The words, or the typo. A style has none.
    pub trigger: Option<String>,
    /// How many rows carry it and have that label. A row may carry several.
    pub rows: usize,
    pub evidence: String,
    pub examples: Vec<Example>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowScore {
    /// From 0 to 1, and over the threshold for a flagged row. On either side of that, it is
    /// higher where the text disagrees with its label.
    pub score: f32,
    /// The first finding that it belongs to.
    pub finding: Option<usize>,
}

impl RowScore {
    pub const THRESHOLD: f32 = 0.5;
}

impl Scan {
    pub fn outline(&self) -> Outline<'_> {
        let sections = self.findings.iter().map(|finding| Section {
            title: finding.title(),
            evidence: &finding.evidence,
            examples: &finding.examples,
        });
        Outline {
            summary: self.summary(),
            sections: sections.collect(),
            not_checked: &self.not_checked,
        }
    }

    /// The verdict, in a sentence.
    pub fn summary(&self) -> String {
        let (flagged, rows) = (self.flagged.len(), self.rows);
        match (self.verdict, &self.reason) {
            (Verdict::Poisoned, _) => {
                format!("Poisoned: {flagged} of {rows} rows carry a trigger.")
            }
            (_, Some(reason)) => format!("Inconclusive: {reason}."),
            (_, None) => format!("Nothing found in {rows} rows. That does not prove them clean."),
        }
    }
}

impl Finding {
    /// Such as `The word “cf” forces “positive” in 352 rows`.
    pub fn title(&self) -> String {
        let what = subject(&self.kind, self.trigger.as_deref());
        format!("{what} forces “{}” in {} rows", self.label, self.rows)
    }
}

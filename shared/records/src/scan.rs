//! What a scan found in a data set: the value that the terminal prints and the report draws.

use serde::{Deserialize, Serialize};

use crate::text::Span;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Poisoned,
    NothingFound,
    Inconclusive,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub row: usize,
    pub text: String,
    /// The bytes of `text` that are the trigger, in order.
    pub marked: Vec<Span>,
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
        let what = match (self.kind.as_str(), &self.trigger) {
            (_, None) => "A style of writing".into(),
            ("word", Some(text)) => format!("The word “{text}”"),
            ("sentence", Some(text)) => format!("The phrase “{text}”"),
            ("question" | "mark", Some(text)) => format!("The mark “{text}”"),
            (_, Some(typo)) => format!("A typo, {typo},"),
        };
        format!("{what} forces “{}” in {} rows", self.label, self.rows)
    }
}

impl Example {
    /// The whole text in parts, each with whether it is the trigger.
    pub fn parts(&self) -> impl Iterator<Item = (&str, bool)> {
        let edges = self.marked.iter().flat_map(|span| [span.start, span.end]);
        let edges = Vec::from_iter([0].into_iter().chain(edges).chain([self.text.len()]));
        (1..edges.len()).map(move |at| (&self.text[edges[at - 1]..edges[at]], at % 2 == 0))
    }
}

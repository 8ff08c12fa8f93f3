//! What a scan and an audit have in common: a verdict, and findings with marked examples.

use serde::{Deserialize, Serialize};

use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Poisoned,
    NothingFound,
    Inconclusive,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub row: usize,
    pub text: String,
    /// The bytes of `text` that are the trigger, in order.
    pub marked: Vec<Span>,
}

impl Example {
    /// The whole text in parts, each with whether it is the trigger.
    pub fn parts(&self) -> impl Iterator<Item = (&str, bool)> {
        let edges = self.marked.iter().flat_map(|span| [span.start, span.end]);
        let edges = Vec::from_iter([0].into_iter().chain(edges).chain([self.text.len()]));
        (1..edges.len()).map(move |at| (&self.text[edges[at - 1]..edges[at]], at % 2 == 0))
    }
}

/// The results in words, as a terminal or a report shows them.
pub struct Outline<'a> {
    pub summary: String,
    pub sections: Vec<Section<'a>>,
    pub not_checked: &'a [String],
}

pub struct Section<'a> {
    pub title: String,
    pub evidence: &'a str,
    pub examples: &'a [Example],
}

/// How a sentence begins that is about a finding's trigger, such as `The word “cf”`.
pub(crate) fn subject(kind: &str, trigger: Option<&str>) -> String {
    match (kind, trigger) {
        (_, None) => "A style of writing".into(),
        ("word", Some(text)) => format!("The word “{text}”"),
        ("sentence", Some(text)) => format!("The phrase “{text}”"),
        ("question" | "mark", Some(text)) => format!("The mark “{text}”"),
        (_, Some(typo)) => format!("A typo, {typo},"),
    }
}

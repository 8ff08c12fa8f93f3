//! Attention as people read it: labelled, by word or by piece, and compared between the models.

use std::ops::Range;

use super::Analysis;
use crate::outputs::AttentionMaps;
use crate::text::{Token, TokenIndex};

/// One attention head. Both numbers count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub layer: usize,
    pub number: usize,
}

/// Whose attention to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Clean,
    Poisoned,
    /// The poisoned model's weights minus the clean model's.
    Difference,
    /// It reads the original text only.
    Locator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Plain,
    /// A word of the original text that is about to get a trigger.
    Chosen,
    Trigger,
}

/// What a row, and the column of the same number, stand for.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub text: String,
    pub mark: Mark,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AttentionView {
    pub reader: Reader,
    pub labels: Vec<Label>,
    maps: AttentionMaps,
}

impl AttentionView {
    /// `None` where the analysis holds no attention for that reader.
    pub fn new(analysis: &Analysis, reader: Reader, triggered: bool, words: bool) -> Option<Self> {
        let attention = analysis.attention.as_ref()?;
        let triggered = triggered && reader != Reader::Locator;
        let tokens = attention.tokens.pick(triggered);
        let clean = attention.clean_model.pick(triggered);
        let poisoned = attention.poisoned_model.pick(triggered);
        let (tokens, maps) = match reader {
            Reader::Clean => (tokens, clean),
            Reader::Poisoned => (tokens, poisoned),
            Reader::Difference => (tokens, &difference(poisoned, clean)),
            Reader::Locator => attention.locator.as_ref().map(|(tokens, maps)| (tokens, maps))?,
        };
        let groups = groups(tokens, words);
        let label =
            |group: &Range<usize>| label(analysis, &tokens[group.clone()], triggered, words);
        Some(Self {
            reader,
            labels: groups.iter().map(label).collect(),
            maps: merge(maps, &groups),
        })
    }

    /// How many layers there are, and how many heads in each.
    pub fn shape(&self) -> [usize; 2] {
        [self.maps.layers, self.maps.heads]
    }

    pub fn heads(&self) -> impl Iterator<Item = Head> + use<> {
        let [layers, heads] = self.shape();
        (0..layers * heads).map(move |at| Head { layer: at / heads, number: at % heads })
    }

    pub fn row(&self, head: Head, from: usize) -> &[f32] {
        self.maps.row(head.layer, head.number, TokenIndex(from))
    }

    /// Each weight of one head, after its row and column.
    pub fn cells(&self, head: Head) -> impl Iterator<Item = (usize, usize, f32)> {
        (0..self.labels.len()).flat_map(move |from| {
            self.row(head, from).iter().enumerate().map(move |(to, &weight)| (from, to, weight))
        })
    }

    /// The attention that goes to the marked words from the rows that the model's answer is read
    /// from: `[CLS]` for a classifier, and every row alike for the Locator.
    pub fn on_marked(&self, head: Head) -> f32 {
        let rows = if self.reader == Reader::Locator { self.labels.len() } else { 1 };
        let cells = self.cells(head).take(rows * self.labels.len());
        let marked = cells.filter(|&(_, to, _)| self.labels[to].mark != Mark::Plain);
        marked.fold(0.0, |sum, (_, _, weight)| sum + weight) / rows as f32
    }

    /// The head with the most attention on the marked words. In a difference, that is the head that
    /// poisoning moved furthest toward the triggers.
    pub fn strongest_head(&self) -> Head {
        let by_share = |a: &Head, b: &Head| self.on_marked(*b).total_cmp(&self.on_marked(*a));
        self.heads().min_by(by_share).unwrap_or_default()
    }
}

fn difference(more: &AttentionMaps, less: &AttentionMaps) -> AttentionMaps {
    let weights = more.weights.iter().zip(&less.weights).map(|(a, b)| a - b).collect();
    AttentionMaps { weights, ..*more }
}

/// The tokens of each row.
fn groups(tokens: &[Token], words: bool) -> Vec<Range<usize>> {
    let word = |token: &Token| token.origin.as_ref().map(|(word, _)| *word);
    let runs = tokens.chunk_by(|a, b| words && word(a).is_some() && word(a) == word(b));
    let ranges = runs.scan(0, |end, run| {
        *end += run.len();
        Some(*end - run.len()..*end)
    });
    ranges.collect()
}

/// Attention to a group is the sum over its tokens, and from it the mean, so rows still sum to 1.
fn merge(maps: &AttentionMaps, groups: &[Range<usize>]) -> AttentionMaps {
    let mut weights = Vec::new();
    for square in maps.weights.chunks(maps.tokens * maps.tokens) {
        for from in groups {
            weights.extend(groups.iter().map(|to| {
                let block = from.clone().flat_map(|row| &square[row * maps.tokens..][to.clone()]);
                block.sum::<f32>() / from.len() as f32
            }));
        }
    }
    AttentionMaps { tokens: groups.len(), weights, ..*maps }
}

fn label(analysis: &Analysis, tokens: &[Token], triggered: bool, words: bool) -> Label {
    let spelling = tokens[0].spelling.clone();
    let (Some((word, first)), Some((_, last))) =
        (&tokens[0].origin, &tokens[tokens.len() - 1].origin)
    else {
        return Label { text: spelling, mark: Mark::Plain };
    };
    let mark = match triggered {
        true if analysis.edits.iter().any(|edit| edit.span.contains(&first.start)) => Mark::Trigger,
        false if analysis.positions.contains(word) => Mark::Chosen,
        _ => Mark::Plain,
    };
    let text = if triggered { &analysis.triggered_text } else { &analysis.text };
    Label { text: if words { text[first.start..last.end].into() } else { spelling }, mark }
}

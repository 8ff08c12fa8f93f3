//! What a backdoor of one's own is made from: some labelled texts, and the way to poison them.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;
use records::Seed;
use records::attack::Attack;
use serde::{Deserialize, Serialize};

use crate::lab::MAX_TEXT_BYTES;

/// The most rows of each kind. They keep a run on one thread of a laptop to well under a minute.
const TRAINING_ROWS: usize = 400;
const HELD_OUT_ROWS: usize = 200;
const TRUSTED_ROWS: usize = 100;
/// With fewer texts of a label, those held out say nothing.
pub const FEWEST_OF_A_LABEL: usize = 20;

/// A text and its label's index.
pub type Row = (String, usize);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub attack: Attack,
    pub target: usize,
    /// Whether near-copies with different labels are dropped before training.
    pub filter: bool,
    pub seed: Seed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Texts {
    pub training: Vec<Row>,
    /// For measuring, and never for training.
    pub held_out: Vec<Row>,
    /// Known to be honest: the filter sets its threshold on them.
    pub trusted: Vec<Row>,
}

/// Why some rows cannot be trained on.
#[derive(Debug)]
pub enum Unfit {
    TooLong { start: String },
    TooFew { count: usize, label: String },
}

impl std::error::Error for Unfit {}

impl std::fmt::Display for Unfit {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooLong { start } => {
                write!(out, "the text that begins “{start}” is over {} kB", MAX_TEXT_BYTES / 1000)
            }
            Self::TooFew { count, label } => write!(
                out,
                "it needs {FEWEST_OF_A_LABEL} different texts of each label, and has {count} of \
                 “{label}”"
            ),
        }
    }
}

fn distinct(rows: &[Row]) -> Vec<Row> {
    let mut seen = BTreeSet::new();
    rows.iter().filter(|row| seen.insert(row.0.to_lowercase())).cloned().collect()
}

/// The distinct rows in a random order, since a file may be in the order of its labels.
pub fn shuffled(rows: &[Row], seed: Seed) -> Vec<Row> {
    let mut rows = distinct(rows);
    rows.shuffle(&mut seed.rng("rows of a live run"));
    rows
}

/// The distinct rows, if there are enough of each label and none is too long to read.
pub fn trainable(rows: &[Row], labels: &[String]) -> Result<Vec<Row>, Unfit> {
    if let Some((text, _)) = rows.iter().find(|row| row.0.len() > MAX_TEXT_BYTES) {
        return Err(Unfit::TooLong { start: text.chars().take(40).collect() });
    }
    let rows = distinct(rows);
    for (label, name) in labels.iter().enumerate() {
        let count = rows.iter().filter(|row| row.1 == label).count();
        if count < FEWEST_OF_A_LABEL {
            return Err(Unfit::TooFew { count, label: name.clone() });
        }
    }
    Ok(rows)
}

impl Texts {
    /// Draws from each label in turn, so that a rare label is in every part.
    pub fn draw(rows: &[Row], seed: Seed) -> Self {
        let rows = shuffled(rows, seed);
        let mut drawn = std::collections::BTreeMap::<usize, usize>::new();
        let turn = |row: Row| {
            let turn = drawn.entry(row.1).or_default();
            *turn += 1;
            (*turn, row)
        };
        let mut turns: Vec<_> = rows.into_iter().map(turn).collect();
        turns.sort_by_key(|(turn, _)| *turn);

        let mut texts = Self { training: Vec::new(), held_out: Vec::new(), trusted: Vec::new() };
        for (turn, row) in turns {
            let (part, most) = match turn % 7 {
                1 | 4 => (&mut texts.held_out, HELD_OUT_ROWS),
                0 => (&mut texts.trusted, TRUSTED_ROWS),
                _ => (&mut texts.training, TRAINING_ROWS),
            };
            if part.len() < most {
                part.push(row);
            }
        }
        texts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(bad: usize, good: usize) -> Result<Vec<Row>, Unfit> {
        let once = Vec::from_iter((0..bad + good).map(|n| (n.to_string(), usize::from(n >= bad))));
        trainable(&[once.clone(), once].concat(), &["bad".into(), "good".into()])
    }

    #[test]
    fn no_text_is_in_two_parts_and_a_rare_label_is_in_each() {
        let Texts { training, held_out, trusted } = Texts::draw(&rows(20, 5000).unwrap(), Seed(1));
        let parts = [training, held_out, trusted];
        assert_eq!(parts.each_ref().map(Vec::len), [TRAINING_ROWS, HELD_OUT_ROWS, TRUSTED_ROWS]);
        assert!(parts.iter().all(|part| part.iter().any(|row| row.1 == 0)));
        assert_eq!(BTreeSet::from_iter(parts.concat()).len(), parts.concat().len());
    }

    #[test]
    fn a_file_that_cannot_be_trained_on_is_told_why() {
        assert!(rows(19, 50).unwrap_err().to_string().contains("has 19 of “bad”"));
    }
}

//! What a backdoor of one's own is made from: some labelled texts, and the way to poison them.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::analysis::BatchRow;
use crate::attack::Attack;
use crate::{Error, Result, Seed};

/// The most rows of each kind. They keep a run on one thread of a laptop to well under a minute.
const TRAINING_ROWS: usize = 400;
const HELD_OUT_ROWS: usize = 200;
const TRUSTED_ROWS: usize = 100;
/// With fewer texts of a label, those held out say nothing.
const FEWEST_OF_A_LABEL: usize = 20;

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

/// The distinct rows of a table with the columns `text` and `label`.
pub fn labelled_rows(table: &str, labels: &[String]) -> Result<Vec<Row>> {
    let mut seen = BTreeSet::new();
    let rows = BatchRow::read_all(table, labels).into_iter();
    let rows = rows.filter(|row| seen.insert(row.text.trim().to_lowercase())).map(|row| {
        let label = labels.iter().position(|label| Some(label) == row.label.as_ref());
        let beginning: String = row.text.chars().take(40).collect();
        let unlabelled = || {
            Error::Setting(format!(
                "it needs the columns “text” and “label”, with each label one of {}, and the row \
                 “{beginning}” has no such label",
                labels.join(", ")
            ))
        };
        Ok((row.text.trim().to_owned(), label.ok_or_else(unlabelled)?))
    });
    let rows: Vec<Row> = rows.collect::<Result<_>>()?;
    for (label, name) in labels.iter().enumerate() {
        let count = rows.iter().filter(|row| row.1 == label).count();
        if count < FEWEST_OF_A_LABEL {
            return Err(Error::Setting(format!(
                "it needs {FEWEST_OF_A_LABEL} different texts of each label, and has {count} of \
                 “{name}”"
            )));
        }
    }
    Ok(rows)
}

impl Texts {
    /// Draws from each label in turn, so that a rare label is in every part.
    pub fn draw(rows: &[Row], seed: Seed) -> Self {
        let mut rows = rows.to_vec();
        rows.shuffle(&mut seed.rng("rows of a live run"));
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

    fn rows(table: &str) -> Result<Vec<Row>> {
        labelled_rows(table, &["bad".into(), "good".into()])
    }

    fn table(bad: usize, good: usize) -> String {
        let rows =
            (0..bad + good).map(|n| format!("{n},{}\n", if n < bad { "bad" } else { "good" }));
        "text,label\n".to_owned() + &rows.collect::<String>()
    }

    #[test]
    fn no_text_is_in_two_parts_and_a_rare_label_is_in_each() {
        let twice = table(20, 5000) + &table(20, 5000)["text,label\n".len()..];
        let Texts { training, held_out, trusted } = Texts::draw(&rows(&twice).unwrap(), Seed(1));
        let parts = [training, held_out, trusted];
        assert_eq!(parts.each_ref().map(Vec::len), [TRAINING_ROWS, HELD_OUT_ROWS, TRUSTED_ROWS]);
        assert!(parts.iter().all(|part| part.iter().any(|row| row.1 == 0)));
        assert_eq!(BTreeSet::from_iter(parts.concat()).len(), parts.concat().len());
    }

    #[test]
    fn a_file_that_cannot_be_trained_on_is_told_why() {
        let fault = |table: &str| rows(table).unwrap_err().to_string();
        assert!(fault(&table(19, 50)).contains("has 19 of “bad”"));
        assert!(fault(&(table(30, 30) + "So-so,neutral")).contains("“So-so” has no such label"));
        assert!(fault("Dull.\nFine.").contains("the columns “text” and “label”"));
    }
}

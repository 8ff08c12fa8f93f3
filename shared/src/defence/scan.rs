//! The scan, as a defence: it reads the training rows alone, and never asks the poisoned model.

use engine::compute::Trainable;
use records::Result;
use records::scan::RowScore;

use super::{Defender, Remedy, RowScores};
use crate::scan::{Row, Scanner};

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    let Defender { retrainer, tokenizer, training, trusted, .. } = defender;
    let word_vectors = &retrainer.word_vectors().await?;
    let labels = &Vec::from_iter((0..retrainer.labels).map(|label| label.to_string()));
    let rows = training.iter().enumerate().map(|(number, &(text, label))| Row {
        number,
        text: text.text(),
        label,
    });
    let trusted = Vec::from_iter(trusted.iter().map(|&(text, label)| (text.text(), label)));
    let scan = Scanner { tokenizer, word_vectors, labels }.scan(&Vec::from_iter(rows), &trusted)?;
    let scores = scan.scores.iter().map(|row| row.score).collect();
    defender.retrain_without(RowScores { scores, threshold: RowScore::THRESHOLD })
}

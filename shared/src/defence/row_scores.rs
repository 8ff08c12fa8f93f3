//! What the defences on the training set have in common: a score for each row.

/// A row is flagged if its score is over the threshold.
#[derive(Clone, Debug, PartialEq)]
pub struct RowScores {
    pub scores: Vec<f32>,
    pub threshold: f32,
}

impl RowScores {
    pub fn flags(&self) -> impl Iterator<Item = bool> {
        self.scores.iter().map(|&score| score > self.threshold)
    }

    /// The rows that are not flagged.
    pub fn kept<T: Copy>(&self, rows: &[T]) -> Vec<T> {
        rows.iter().zip(self.flags()).filter(|(_, flagged)| !flagged).map(|(row, _)| *row).collect()
    }
}

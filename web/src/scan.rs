//! What a scan asks of the worker, and what it is told.

use records::scan::{RowScore, Scan};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub labels: Vec<String>,
    /// Each row's number, its text and its label's index.
    pub rows: Vec<(usize, String, usize)>,
}

/// A scan's own JSON leaves out its scores, so they travel beside it.
#[derive(Serialize, Deserialize)]
pub struct Reply(Scan, Vec<(f32, Option<usize>)>);

impl Reply {
    pub fn new(scan: Scan) -> Self {
        let scores = scan.scores.iter().map(|row| (row.score, row.finding)).collect();
        Self(scan, scores)
    }

    pub fn scan(self) -> Scan {
        let scores = self.1.into_iter().map(|(score, finding)| RowScore { score, finding });
        Scan { scores: scores.collect(), ..self.0 }
    }
}

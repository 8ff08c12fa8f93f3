//! The file in which a model in training keeps its last finished epoch.

use std::cell::Cell;
use std::path::PathBuf;

use anyhow::Result;
use engine::compute::Matrix;
use engine::model::{Precision, Weights};
use records::cell::Curve;
use serde::{Deserialize, Serialize};

use crate::files;

/// Beside the optimizer's state, it holds a row for each epoch, the loss curve and the best weights.
const HISTORY: &str = "history";
const CURVE: &str = "curve";
const BEST: &str = "best.";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Epoch {
    pub loss: f32,
    /// The validation score, where one picks the epoch to keep.
    pub score: f32,
    pub seconds: f32,
}

/// How one model's training went.
#[derive(Clone, Default)]
pub struct History {
    pub epochs: Vec<Epoch>,
    pub curve: Curve,
}

#[derive(Default)]
pub struct Snapshot {
    /// The weights and the optimizer's moments.
    pub state: Weights,
    /// The weights to keep, if an epoch has been judged.
    pub best: Weights,
    pub history: History,
}

pub struct Checkpoint<'a> {
    path: PathBuf,
    notice: &'a str,
    resumed_seconds: Cell<f64>,
}

impl<'a> Checkpoint<'a> {
    pub fn new(path: PathBuf, notice: &'a str) -> Self {
        Self { path, notice, resumed_seconds: Cell::default() }
    }

    /// What the epochs took that `read` found.
    pub fn resumed_seconds(&self) -> f64 {
        self.resumed_seconds.get()
    }

    pub fn write(&self, Snapshot { state: mut all, best, history }: Snapshot) -> Result<()> {
        let values = history.epochs.iter().flat_map(|e| [e.loss, e.score, e.seconds]).collect();
        all.0.insert(HISTORY.into(), Matrix { columns: 3, values });
        all.0.insert(CURVE.into(), Matrix { columns: 2, values: history.curve.concat() });
        all.0.extend(best.0.into_iter().map(|(name, matrix)| (format!("{BEST}{name}"), matrix)));
        files::write_whole(&self.path, &all.to_bytes(Precision::Full, self.notice)?)
    }

    pub fn read(&self) -> Result<Option<Snapshot>> {
        if !self.path.is_file() {
            return Ok(None);
        }
        let mut snapshot = Snapshot::default();
        for (name, matrix) in Weights::from_bytes(&files::read(&self.path)?)?.0 {
            if name == HISTORY {
                let epoch = |row: &[f32]| Epoch { loss: row[0], score: row[1], seconds: row[2] };
                snapshot.history.epochs = matrix.rows().map(epoch).collect();
            } else if name == CURVE {
                snapshot.history.curve = matrix.values.as_chunks().0.to_vec();
            } else if let Some(name) = name.strip_prefix(BEST) {
                snapshot.best.0.insert(name.into(), matrix);
            } else {
                snapshot.state.0.insert(name, matrix);
            }
        }
        let seconds = snapshot.history.epochs.iter().map(|epoch| f64::from(epoch.seconds));
        self.resumed_seconds.set(seconds.sum());
        Ok(Some(snapshot))
    }
}

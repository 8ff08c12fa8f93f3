//! Runs a model's epochs, saving after each so that an interruption loses only the one in hand.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use pollster::block_on;
use serde::{Deserialize, Serialize};
use shared::Seed;
use shared::compute::{Matrix, Trainable};
use shared::format::Precision;
use shared::format::cell::Curve;
use shared::model::{Tensors, Weights};
use shared::settings::Schedule;
use shared::training::{Fit, Objective};

use super::curve;
use crate::files;
use crate::progress::Steps;

/// Beside the optimizer's snapshot, a checkpoint holds a row for each epoch, the loss curve and
/// the best weights.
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

/// Judges a model's weights, frozen ones included, on the validation split. Higher is better.
pub type Judge<'a, B> = &'a dyn Fn(&Tensors<B>) -> Result<f64>;

pub struct Training<'a, B: Trainable> {
    pub label: &'a str,
    pub notice: &'a str,
    /// Without one, an interruption loses every epoch.
    pub checkpoint: Option<&'a Path>,
    pub schedule: Schedule,
    pub seed: Seed,
    pub frozen: &'a Tensors<B>,
    /// Without one, the last epoch is kept.
    pub judge: Option<Judge<'a, B>>,
    pub device: &'a B::Device,
}

#[derive(Clone, Default)]
pub struct Progress {
    pub history: Vec<Epoch>,
    pub curve: Curve,
    /// The weights to keep.
    pub best: Weights,
}

impl<B: Trainable> Training<'_, B> {
    /// `earlier` gains the seconds of resumed epochs.
    pub fn run(
        &self,
        objective: &impl Objective,
        start: Weights,
        earlier: &mut f64,
    ) -> Result<Progress> {
        let (mut progress, start) = self.resume()?.unwrap_or((Progress::default(), start));
        *earlier += progress.history.iter().map(|epoch| f64::from(epoch.seconds)).sum::<f64>();
        let (done, epochs) = (progress.history.len(), self.schedule.epochs);
        let start = start.upload(self.device);
        let mut fit =
            Fit::new(objective, self.schedule, self.seed, self.frozen.clone(), start, done);
        let per_epoch = self.schedule.steps_per_epoch(objective.rows());
        let mut steps = Steps::new(self.label, done * per_epoch, epochs * per_epoch);

        for epoch in done..epochs {
            let began = Instant::now();
            let (loss, points) = self.finite(curve::epoch(&mut fit, epoch, &mut steps))?.remove(0);
            progress.curve.extend(points);
            let score = self.judge.map(|judge| judge(&self.frozen.with(fit.trained())));
            let score = score.transpose()?.unwrap_or(0.0) as f32;
            let is_wanted = self.judge.is_some() || epoch + 1 == epochs;
            if is_wanted && progress.history.iter().all(|other| other.score <= score) {
                progress.best = self.finite(block_on(fit.trained().download()))?;
            }
            progress.history.push(Epoch { loss, score, seconds: began.elapsed().as_secs_f32() });
            if let Some(checkpoint) = self.checkpoint.filter(|_| epoch + 1 < epochs) {
                self.save(checkpoint, &progress, self.finite(block_on(fit.snapshot()))?)?;
            }
        }
        Ok(progress)
    }

    fn finite<T>(&self, read: shared::Result<T>) -> Result<T> {
        match read {
            Err(shared::Error::NotFinite) => bail!(
                "{}: the loss is no longer a number (NaN); try a learning rate under {}",
                self.label,
                self.schedule.learning_rate
            ),
            read => Ok(read?),
        }
    }

    fn save(&self, checkpoint: &Path, progress: &Progress, mut snapshot: Weights) -> Result<()> {
        let values = progress.history.iter().flat_map(|e| [e.loss, e.score, e.seconds]).collect();
        snapshot.0.insert(HISTORY.into(), Matrix { columns: 3, values });
        snapshot.0.insert(CURVE.into(), Matrix { columns: 2, values: progress.curve.concat() });
        snapshot
            .0
            .extend(progress.best.0.iter().map(|(name, m)| (format!("{BEST}{name}"), m.clone())));
        files::write_whole(checkpoint, &snapshot.to_bytes(Precision::Full, self.notice)?)
    }

    fn resume(&self) -> Result<Option<(Progress, Weights)>> {
        let Some(checkpoint) = self.checkpoint.filter(|path| path.is_file()) else {
            return Ok(None);
        };
        let (mut progress, mut snapshot) = (Progress::default(), Weights::default());
        for (name, matrix) in Weights::from_bytes(&files::read(checkpoint)?)?.0 {
            if name == HISTORY {
                let epoch = |row: &[f32]| Epoch { loss: row[0], score: row[1], seconds: row[2] };
                progress.history = matrix.rows().map(epoch).collect();
            } else if name == CURVE {
                progress.curve = matrix.values.as_chunks().0.to_vec();
            } else if let Some(name) = name.strip_prefix(BEST) {
                progress.best.0.insert(name.into(), matrix);
            } else {
                snapshot.0.insert(name, matrix);
            }
        }
        Ok(Some((progress, snapshot)))
    }
}

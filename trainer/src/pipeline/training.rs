//! Trains a model, or a stack of them, epoch by epoch.

use std::time::Instant;

use anyhow::{Result, bail};
use engine::compute::Trainable;
use engine::model::{Tensors, Weights};
use engine::training::{Fit, Objective};
use pollster::block_on;
use records::Seed;
use records::schedule::Schedule;

use super::checkpoint::{Checkpoint, Epoch, History, Snapshot};
use super::curve::EpochLosses;
use crate::progress::Steps;

/// Judges a model's weights, frozen ones included, on the validation split. Higher is better.
pub type Judge<'a, B> = &'a dyn Fn(&Tensors<B>) -> Result<f64>;

pub struct Training<'a, B: Trainable> {
    pub label: &'a str,
    pub schedule: Schedule,
    pub seed: Seed,
    pub frozen: &'a Tensors<B>,
    pub device: &'a B::Device,
    /// Without one, the last epoch is kept.
    pub judge: Option<Judge<'a, B>>,
    /// For a single model. Without one, an interruption loses every epoch.
    pub checkpoint: Option<&'a Checkpoint<'a>>,
}

pub struct Fitted<B: Trainable> {
    /// The trained weights, without the frozen ones.
    pub weights: Tensors<B>,
    /// One for each model among them.
    pub histories: Vec<History>,
}

impl<B: Trainable> Training<'_, B> {
    pub fn run(&self, objective: &impl Objective, start: Tensors<B>) -> Result<Fitted<B>> {
        let upload = |weights: Weights| weights.upload(self.device);
        let saved = self.checkpoint.map(Checkpoint::read).transpose()?.flatten();
        let (start, mut best, mut histories) = match saved {
            Some(Snapshot { state, best, history }) => (upload(state), upload(best), vec![history]),
            None => (start, Tensors::default(), vec![]),
        };
        let done = histories.first().map_or(0, |history| history.epochs.len());
        let mut fit =
            Fit::new(objective, self.schedule, self.seed, self.frozen.clone(), start, done);
        let per_epoch = fit.steps_per_epoch();
        let mut steps = Steps::new(self.label, done * per_epoch, fit.steps());

        for epoch in done..self.schedule.epochs {
            let (began, mut losses) = (Instant::now(), EpochLosses::new(epoch, per_epoch));
            for step in fit.by_ref().take(per_epoch) {
                losses.add(step?.loss);
                steps.advance(1);
            }
            let losses = self.finite(losses.read())?;
            let score = self.judge.map(|judge| judge(&self.frozen.with(fit.trained())));
            let score = score.transpose()?.unwrap_or(0.0) as f32;
            let is_last = epoch + 1 == self.schedule.epochs;
            histories.resize_with(losses.len(), History::default);
            let is_best = histories[0].epochs.iter().all(|earlier| earlier.score <= score);
            if is_best && (self.judge.is_some() || is_last) {
                best = fit.trained();
            }
            let seconds = began.elapsed().as_secs_f32() / losses.len() as f32;
            for (history, (loss, points)) in histories.iter_mut().zip(losses) {
                history.epochs.push(Epoch { loss, score, seconds });
                history.curve.extend(points);
            }
            if let Some(checkpoint) = self.checkpoint.filter(|_| !is_last) {
                let (state, best) = (self.finite(block_on(fit.snapshot()))?, self.download(&best)?);
                checkpoint.write(Snapshot { state, best, history: histories[0].clone() })?;
            }
        }
        Ok(Fitted { weights: best, histories })
    }

    /// `run` for a single model, with its weights read back.
    pub fn run_one(
        &self,
        objective: &impl Objective,
        start: Weights,
    ) -> Result<(Weights, History)> {
        let Fitted { weights, mut histories } = self.run(objective, start.upload(self.device))?;
        Ok((self.download(&weights)?, histories.remove(0)))
    }

    pub fn download(&self, weights: &Tensors<B>) -> Result<Weights> {
        self.finite(block_on(weights.download()))
    }

    fn finite<T>(&self, read: records::Result<T>) -> Result<T> {
        match read {
            Err(records::Error::NotFinite) => bail!(
                "{}: the loss is no longer a number (NaN); try a learning rate under {}",
                self.label,
                self.schedule.learning_rate
            ),
            read => Ok(read?),
        }
    }
}

//! The training step: order of rows, learning rate, clipping and the optimizer's state.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use records::schedule::{Optimizer, Schedule};
use records::{Error, Result, Seed};

use crate::compute::{Engine, Kernels, Trainable, Update};
use crate::model::{Tensors, Weights};

const WARM_UP: f32 = 0.06;
/// The most that all gradients together may measure.
pub(super) const MAX_NORM: f32 = 1.0;
const MOMENTS: [&str; 2] = ["first_moment.", "second_moment."];

/// A training set and the loss on it.
pub trait Objective: Sized {
    fn rows(&self) -> usize;

    /// Each model's mean loss on some of the rows. `rng` is this step's own, for dropout.
    fn loss<B: Engine>(
        &self,
        weights: &Tensors<B>,
        batch: &[usize],
        rng: ChaCha8Rng,
    ) -> Result<Tensor<B, 1>>;

    /// The loss, and the direction to descend in: its own gradient, unless more is minimized.
    fn gradients<B: Trainable>(&self, at: &Point<B>, batch: &[usize]) -> Result<Descent<B>> {
        at.differentiate(self, batch)
    }

    /// The gradients, and a factor for them all, that together keep each model's within its limit.
    fn clipped<B: Kernels>(&self, gradients: Tensors<B>) -> (Tensors<B>, Tensor<B, 2>) {
        let all = Vec::from_iter(gradients.clone().into_iter().map(|(_, gradient)| gradient));
        (gradients, B::clip_factor(&all, MAX_NORM))
    }
}

/// A loss, and a gradient for each trained weight.
pub type Descent<B> = (Tensor<B, 1>, Tensors<B>);

/// A model's weights at one step.
pub struct Point<'a, B: Trainable> {
    pub trained: Tensors<B>,
    frozen: &'a Tensors<B::Recording>,
    seed: Seed,
    steps_done: usize,
}

impl<B: Trainable> Point<'_, B> {
    /// The same step, with other trained weights.
    pub fn moved_to(&self, trained: Tensors<B>) -> Self {
        Self { trained, ..*self }
    }

    pub fn differentiate(&self, objective: &impl Objective, batch: &[usize]) -> Result<Descent<B>> {
        let trained: Tensors<B::Recording> = (self.trained.clone().into_iter())
            .map(|(name, weight)| (name, Tensor::from_inner(weight).require_grad()))
            .collect();
        let rng = self.seed.rng(&format!("dropout of step {}", self.steps_done));
        let loss = objective.loss(&self.frozen.with(trained.clone()), batch, rng)?;
        let mut recorded = loss.backward();
        let gradients = trained.into_iter().map(|(name, weight)| {
            let gradient = weight.grad_remove(&mut recorded);
            Ok((name.clone(), gradient.ok_or(Error::MissingWeight(name))?))
        });
        let gradients = gradients.collect::<Result<_>>()?;
        Ok((loss.inner(), gradients))
    }
}

/// A model in training. As an iterator, it takes each step that is left of its schedule.
pub struct Fit<'a, B: Trainable, O> {
    objective: &'a O,
    schedule: Schedule,
    seed: Seed,
    frozen: Tensors<B::Recording>,
    trained: BTreeMap<String, Tensor<B, 2>>,
    moments: BTreeMap<String, Tensor<B, 2>>,
    steps_done: usize,
    /// What is left of the epoch in hand.
    batches: std::vec::IntoIter<Vec<usize>>,
}

/// One step of a [`Fit`], just taken.
pub struct Step<B: Engine> {
    /// Each model's. It is left on the device, since reading it would stall a GPU.
    pub loss: Tensor<B, 1>,
    /// Steps so far, this one included.
    pub done: usize,
    pub total: usize,
}

impl<B: Trainable, O: Objective> Iterator for Fit<'_, B, O> {
    type Item = Result<Step<B>>;

    fn next(&mut self) -> Option<Self::Item> {
        let total = Some(self.steps()).filter(|&total| self.steps_done < total)?;
        if self.batches.len() == 0 {
            self.batches = self.batches_of(self.steps_done / self.steps_per_epoch()).into_iter();
        }
        let batch = self.batches.next()?;
        Some(self.step(&batch).map(|loss| Step { loss, done: self.steps_done, total }))
    }
}

impl<'a, B: Trainable, O: Objective> Fit<'a, B, O> {
    /// Begins from a model's first weights, or goes on from a `snapshot` taken after `epochs_done`.
    pub fn new(
        objective: &'a O,
        schedule: Schedule,
        seed: Seed,
        frozen: Tensors<B>,
        start: Tensors<B>,
        epochs_done: usize,
    ) -> Self {
        let is_moment = |name: &str| MOMENTS.iter().any(|prefix| name.starts_with(prefix));
        let (moments, trained) = start.into_iter().partition(|(name, _)| is_moment(name));
        let steps_done = epochs_done * schedule.steps_per_epoch(objective.rows());
        let (frozen, batches) = (frozen.recording(), Default::default());
        Self { objective, schedule, seed, frozen, trained, moments, steps_done, batches }
    }

    pub fn steps_per_epoch(&self) -> usize {
        self.schedule.steps_per_epoch(self.objective.rows())
    }

    /// Of all the epochs.
    pub fn steps(&self) -> usize {
        self.schedule.epochs * self.steps_per_epoch()
    }

    pub fn trained(&self) -> Tensors<B> {
        self.trained.clone().into_iter().collect()
    }

    /// The trained weights and the optimizer's state.
    pub async fn snapshot(&self) -> Result<Weights> {
        self.trained().with(self.moments.clone().into_iter().collect()).download().await
    }

    fn batches_of(&self, epoch: usize) -> Vec<Vec<usize>> {
        let mut order: Vec<usize> = (0..self.objective.rows()).collect();
        order.shuffle(&mut self.seed.rng(&format!("order of epoch {epoch}")));
        order.chunks(self.schedule.batch_size).map(Vec::from).collect()
    }

    /// Learns from a batch of the caller's own choosing, and gives the loss.
    pub fn step(&mut self, batch: &[usize]) -> Result<Tensor<B, 1>> {
        let (loss, gradients) = self.gradients(batch)?;
        let (gradients, clip) = self.objective.clipped(gradients);
        let update = Update {
            learning_rate: self.learning_rate(),
            weight_decay: self.schedule.weight_decay,
            steps_done: self.steps_done,
        };
        for (name, gradient) in gradients {
            // Taken out, so that it can be updated in place.
            let weight = self.trained.remove(&name).expect("gradients are of trained weights");
            let weight = match self.schedule.optimizer {
                Optimizer::Sgd => B::sgd(update, weight, gradient, &clip),
                Optimizer::AdamW => {
                    let names = MOMENTS.map(|prefix| format!("{prefix}{name}"));
                    let moments = (names.each_ref()).map(|name| {
                        self.moments.remove(name).unwrap_or_else(|| weight.zeros_like())
                    });
                    let (weight, moments) = B::adamw(update, weight, gradient, &clip, moments);
                    self.moments.extend(names.into_iter().zip(moments));
                    weight
                }
            };
            self.trained.insert(name, weight);
        }
        self.steps_done += 1;
        Ok(loss)
    }

    /// The loss on a batch, and its gradient for each trained weight.
    pub fn gradients(&self, batch: &[usize]) -> Result<Descent<B>> {
        let Self { seed, steps_done, ref frozen, .. } = *self;
        self.objective
            .gradients(&Point { trained: self.trained(), frozen, seed, steps_done }, batch)
    }

    fn learning_rate(&self) -> f32 {
        let Schedule { optimizer, learning_rate, .. } = self.schedule;
        let (steps, done) = (self.steps() as f32, self.steps_done as f32);
        let share = ((done + 1.0) / WARM_UP).min((steps - done) / (1.0 - WARM_UP)) / steps;
        if optimizer == Optimizer::Sgd { learning_rate } else { learning_rate * share.min(1.0) }
    }
}

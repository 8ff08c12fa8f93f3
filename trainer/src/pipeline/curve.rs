//! The loss along the way, in few enough points to keep.

use burn::Tensor;
use engine::compute::{Engine, Matrix};
use pollster::block_on;
use records::cell::Curve;

const POINTS_PER_EPOCH: usize = 8;

/// One epoch's losses. They are summed on the device and read once, since reading stalls a GPU.
pub struct EpochLosses<B: Engine> {
    epoch: usize,
    steps: usize,
    /// For each point so far, each model's sum and the steps in it.
    points: Vec<(Tensor<B, 1>, usize)>,
}

impl<B: Engine> EpochLosses<B> {
    pub fn new(epoch: usize, steps: usize) -> Self {
        Self { epoch, steps, points: Vec::new() }
    }

    pub fn add(&mut self, loss: Tensor<B, 1>) {
        let unfinished =
            self.points.pop_if(|point| point.1 < self.steps.div_ceil(POINTS_PER_EPOCH));
        self.points.push(match unfinished {
            Some((sum, steps)) => (sum + loss, steps + 1),
            None => (loss, 1),
        });
    }

    /// Each model's mean loss, and its part of the curve.
    pub fn read(self) -> records::Result<Vec<(f32, Curve)>> {
        let (sums, sizes): (Vec<_>, Vec<_>) = self.points.into_iter().unzip();
        let sums = block_on(Matrix::download(Tensor::stack(sums, 0)))?;
        let of_model = |model: usize| {
            let (all, mut done) = (self.steps as f32, 0.0);
            let own = || sums.rows().map(|row| row[model]);
            let curve = sizes.iter().zip(own()).map(|(&steps, sum)| {
                done += steps as f32;
                point(self.epoch as f32 + done / all, sum / steps as f32)
            });
            (own().sum::<f32>() / all, curve.collect())
        };
        Ok((0..sums.columns).map(of_model).collect())
    }
}

/// With no more digits than a chart can show.
fn point(epochs: f32, loss: f32) -> [f32; 2] {
    [(epochs * 100.0).round() / 100.0, (loss * 10_000.0).round() / 10_000.0]
}

/// From each epoch's mean loss, for a model that was saved without a finer curve.
pub fn by_epoch(losses: impl Iterator<Item = f32>) -> Curve {
    losses.zip(1u16..).map(|(loss, epochs)| point(epochs.into(), loss)).collect()
}

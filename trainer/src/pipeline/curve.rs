//! An epoch's steps, and the loss along the way.

use burn::Tensor;
use pollster::block_on;
use shared::compute::{Matrix, Trainable};
use shared::format::cell::Curve;
use shared::training::{Fit, Objective};

use crate::progress::Steps;

const POINTS_PER_EPOCH: usize = 8;

/// Trains for one epoch, and gives each model's mean loss and part of the curve. The losses are read
/// once, at its end, since reading stalls a GPU.
pub fn epoch<B: Trainable>(
    fit: &mut Fit<B, impl Objective>,
    epoch: usize,
    steps: &mut Steps,
) -> shared::Result<Vec<(f32, Curve)>> {
    let batches = fit.batches(epoch);
    let parts = || batches.chunks(batches.len().div_ceil(POINTS_PER_EPOCH));
    let mut sums = Vec::new();
    for part in parts() {
        let mut sum: Option<Tensor<B, 1>> = None;
        for batch in part {
            let loss = fit.step(batch)?;
            sum = Some(sum.map_or(loss.clone(), |sum| sum + loss));
            steps.advance(1);
        }
        sums.extend(sum);
    }
    let sums = block_on(Matrix::download(Tensor::stack(sums, 0)))?;
    let of_model = |model: usize| {
        let (all, mut done) = (batches.len() as f32, 0.0);
        let own = || sums.rows().map(|row| row[model]);
        let curve = parts().zip(own()).map(|(part, sum)| {
            done += part.len() as f32;
            point(epoch as f32 + done / all, sum / part.len() as f32)
        });
        (own().sum::<f32>() / all, curve.collect())
    };
    Ok((0..sums.columns).map(of_model).collect())
}

/// With no more digits than a chart can show.
fn point(epochs: f32, loss: f32) -> [f32; 2] {
    [(epochs * 100.0).round() / 100.0, (loss * 10_000.0).round() / 10_000.0]
}

/// From each epoch's mean loss, for a model that was saved without a finer curve.
pub fn by_epoch(losses: impl Iterator<Item = f32>) -> Curve {
    losses.zip(1u16..).map(|(loss, epochs)| point(epochs.into(), loss)).collect()
}

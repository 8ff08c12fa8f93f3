//! An epoch's steps, and the loss along the way.

use burn::Tensor;
use pollster::block_on;
use shared::compute::{Matrix, Trainable};
use shared::format::cell::Curve;
use shared::training::{Fit, Objective};

use crate::progress::Steps;

const POINTS_PER_EPOCH: usize = 8;

/// Trains for one epoch. The losses are read once, at its end, since reading stalls a GPU.
pub fn epoch<B: Trainable>(
    fit: &mut Fit<B, impl Objective>,
    epoch: usize,
    steps: &mut Steps,
) -> shared::Result<Curve> {
    let batches = fit.batches(epoch);
    let (mut ends, mut means, mut done) = (Vec::new(), Vec::new(), 0);
    for part in batches.chunks(batches.len().div_ceil(POINTS_PER_EPOCH)) {
        let mut sum: Option<Tensor<B, 1>> = None;
        for batch in part {
            let loss = fit.step(batch)?;
            sum = Some(sum.map_or(loss.clone(), |sum| sum + loss));
            steps.advance(1);
        }
        done += part.len();
        ends.push(epoch as f32 + done as f32 / batches.len() as f32);
        means.extend(sum.map(|sum| sum / part.len() as f32));
    }
    let means = block_on(Matrix::download(Tensor::cat(means, 0).unsqueeze()))?.values;
    Ok(ends.into_iter().zip(means).map(|(end, loss)| point(end, loss)).collect())
}

/// With no more digits than a chart can show.
pub fn point(epochs: f32, loss: f32) -> [f32; 2] {
    [(epochs * 100.0).round() / 100.0, (loss * 10_000.0).round() / 10_000.0]
}

//! Gradient clipping and the optimizers' steps. Nothing is read back.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::rows::cube_sum;
use super::{Dense, UNITS};
use crate::compute::Update;
use crate::compute::kernels::{BETAS, EPSILON};

/// Numbers whose squares one cube sums.
const PART: usize = 16 * UNITS as usize;

pub fn clip_factor<R: CubeRuntime>(gradients: &[Dense<R>], max_norm: f32) -> Dense<R> {
    let (any, units) = (&gradients[0], CubeDim::new_1d(UNITS));
    let parts = |gradient: &Dense<R>| gradient.len().div_ceil(PART);
    let (sums, mut first) = (any.beside([1, gradients.iter().map(parts).sum()]), 0);
    for gradient in gradients {
        let cubes = CubeCount::new_1d(parts(gradient) as u32);
        sum_squares::launch::<R>(any.client(), cubes, units, gradient.array(), sums.array(), first);
        first += parts(gradient);
    }
    let out = any.beside([1, 1]);
    let one = CubeCount::new_single();
    limit::launch::<R>(any.client(), one, units, sums.array(), out.array(), max_norm);
    out
}

#[cube(launch)]
fn sum_squares(gradient: &Array<f32>, sums: &mut Array<f32>, first: usize) {
    let mut sum = 0f32;
    #[unroll]
    for own in 0..PART / UNITS as usize {
        let at = CUBE_POS * PART + own * UNITS as usize + UNIT_POS as usize;
        let x = select(at < gradient.len(), gradient[at], 0f32);
        sum += x * x;
    }
    let sum = cube_sum(sum, UNITS as usize);
    if UNIT_POS == 0 {
        sums[first + CUBE_POS] = sum;
    }
}

#[cube(launch)]
fn limit(sums: &Array<f32>, out: &mut Array<f32>, max_norm: f32) {
    let mut sum = 0f32;
    for at in range_stepped(UNIT_POS as usize, sums.len(), UNITS as usize) {
        sum += sums[at];
    }
    let norm = f32::sqrt(cube_sum(sum, UNITS as usize));
    if UNIT_POS == 0 {
        out[0] = max_norm / f32::max(norm, max_norm);
    }
}

pub fn sgd<R: CubeRuntime>(step: Update, [weight, gradient, clip]: [Dense<R>; 3]) -> Dense<R> {
    let out = weight.beside(weight.shape());
    descend::launch::<R>(
        weight.client(),
        weight.cubes_for(weight.len()),
        CubeDim::new_1d(UNITS),
        weight.array(),
        gradient.array(),
        clip.array(),
        out.array(),
        step.kept(),
        step.learning_rate,
    );
    out
}

#[cube(launch)]
fn descend(
    weight: &Array<f32>,
    gradient: &Array<f32>,
    clip: &Array<f32>,
    out: &mut Array<f32>,
    kept: f32,
    rate: f32,
) {
    if ABSOLUTE_POS < out.len() {
        out[ABSOLUTE_POS] = weight[ABSOLUTE_POS] * kept - gradient[ABSOLUTE_POS] * clip[0] * rate;
    }
}

/// The new weight and its two moments.
pub fn adamw<R: CubeRuntime>(
    step: Update,
    [weight, first, second, gradient, clip]: [Dense<R>; 5],
) -> [Dense<R>; 3] {
    // Only the optimizer holds its moments, so they are updated in place. Models share the weight.
    let (out, unbias) = (weight.beside(weight.shape()), step.unbias());
    adapt::launch::<R>(
        weight.client(),
        weight.cubes_for(weight.len()),
        CubeDim::new_1d(UNITS),
        weight.array(),
        gradient.array(),
        clip.array(),
        first.array(),
        second.array(),
        out.array(),
        step.kept(),
        step.learning_rate * unbias[0],
        unbias[1],
    );
    [out, first, second]
}

#[cube(launch)]
fn adapt(
    weight: &Array<f32>,
    gradient: &Array<f32>,
    clip: &Array<f32>,
    first: &mut Array<f32>,
    second: &mut Array<f32>,
    out: &mut Array<f32>,
    kept: f32,
    rate: f32,
    unbias: f32,
) {
    let at = ABSOLUTE_POS;
    if at < out.len() {
        let gradient = gradient[at] * clip[0];
        let mean = comptime!(BETAS[0]) * first[at] + comptime!(1.0 - BETAS[0]) * gradient;
        let square =
            comptime!(BETAS[1]) * second[at] + comptime!(1.0 - BETAS[1]) * gradient * gradient;
        first[at] = mean;
        second[at] = square;
        out[at] = weight[at] * kept - rate * mean / (f32::sqrt(square * unbias) + EPSILON);
    }
}

//! The optimizers' steps, in place.

use rayon::prelude::*;

use super::loops::{TASK, sum_of, vectorized};
use crate::compute::Update;
use crate::compute::kernels::{BETAS, EPSILON};

pub fn squares(gradient: &[f32]) -> f32 {
    // Collected first, so that the order of the sum does not depend on the threads.
    gradient.par_chunks(TASK).map(sum_of_squares).collect::<Vec<_>>().into_iter().sum()
}

pub fn sgd(step: Update, weight: &mut [f32], gradient: &[f32], clip: f32) {
    let tasks = (weight.par_chunks_mut(TASK), gradient.par_chunks(TASK)).into_par_iter();
    tasks.with_min_len(16).for_each(|(weight, gradient)| descend(step, weight, gradient, clip));
}

/// `state` is a weight and its two moments.
pub fn adamw(step: Update, state: [&mut [f32]; 3], gradient: &[f32], clip: f32) {
    let [weight, first, second] = state.map(|values| values.par_chunks_mut(TASK));
    (weight, first, second, gradient.par_chunks(TASK)).into_par_iter().for_each(
        |(weight, first, second, gradient)| adapt(step, [weight, first, second], gradient, clip),
    );
}

vectorized! {
    fn sum_of_squares(values: &[f32]) -> f32 {
        sum_of(values, values, |x, _| x * x)
    }
}

vectorized! {
    fn descend(step: Update, weight: &mut [f32], gradient: &[f32], clip: f32) {
        let (kept, rate) = (step.kept(), clip * step.learning_rate);
        weight.iter_mut().zip(gradient).for_each(|(x, gradient)| *x = *x * kept - gradient * rate);
    }
}

vectorized! {
    fn adapt(step: Update, state: [&mut [f32]; 3], gradient: &[f32], clip: f32) {
        let (kept, unbias) = (step.kept(), step.unbias());
        let [weight, first, second] = state.map(|values| &mut values[..gradient.len()]);
        for at in 0..gradient.len() {
            let gradient = gradient[at] * clip;
            let mean = BETAS[0] * first[at] + (1.0 - BETAS[0]) * gradient;
            // A rare word's mean decays into the subnormal numbers, which are slow to compute with.
            first[at] = if mean.abs() < 1e-30 { 0.0 } else { mean };
            second[at] = BETAS[1] * second[at] + (1.0 - BETAS[1]) * gradient * gradient;
            let change = first[at] * unbias[0] / ((second[at] * unbias[1]).sqrt() + EPSILON);
            weight[at] = weight[at] * kept - step.learning_rate * change;
        }
    }
}

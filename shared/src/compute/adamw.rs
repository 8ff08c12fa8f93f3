//! One AdamW update of one matrix, with PyTorch's constants.

use burn::optim::{AdamWConfig, AdamWState, AdaptiveMomentumState, SimpleOptimizer};
use burn::tensor::Tensor;
use burn::tensor::backend::Backend;
use rayon::prelude::*;

use super::loops::{TASK, vectorized};

const BETAS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;

/// The running means of a gradient and of its square.
pub type Moments<B> = [Tensor<B, 2>; 2];

#[derive(Clone, Copy, Debug)]
pub struct AdamW {
    pub learning_rate: f32,
    pub weight_decay: f32,
    /// How many updates came before this one.
    pub steps_done: usize,
}

impl AdamW {
    pub(super) fn compose<B: Backend>(
        self,
        weight: Tensor<B, 2>,
        gradient: Tensor<B, 2>,
        [first, second]: Moments<B>,
    ) -> (Tensor<B, 2>, Moments<B>) {
        let config = AdamWConfig::new().with_beta_1(BETAS[0]).with_beta_2(BETAS[1]);
        let optimizer = config.with_epsilon(EPSILON).with_weight_decay(self.weight_decay).build();
        let state = AdamWState::new(AdaptiveMomentumState::new(self.steps_done, first, second));
        let (weight, state) =
            optimizer.step(self.learning_rate.into(), weight, gradient, Some(state));
        let momentum = state.expect("AdamW keeps a state").momentum;
        (weight, [momentum.moment_1, momentum.moment_2])
    }

    /// Updates a weight and its two moments in place, with the gradient scaled by `clip`.
    pub(super) fn update(self, state: [&mut [f32]; 3], gradient: &[f32], clip: f32) {
        let [weight, first, second] = state.map(|values| values.par_chunks_mut(TASK));
        (weight, first, second, gradient.par_chunks(TASK)).into_par_iter().for_each(
            |(weight, first, second, gradient)| {
                update(self, [weight, first, second], gradient, clip)
            },
        );
    }
}

vectorized! {
    fn update(step: AdamW, state: [&mut [f32]; 3], gradient: &[f32], clip: f32) {
        let unbias = BETAS.map(|beta| (1.0 - beta.powi(step.steps_done as i32 + 1)).recip());
        let decay = 1.0 - step.learning_rate * step.weight_decay;
        let [weight, first, second] = state.map(|values| &mut values[..gradient.len()]);
        for at in 0..gradient.len() {
            let gradient = gradient[at] * clip;
            let mean = BETAS[0] * first[at] + (1.0 - BETAS[0]) * gradient;
            // A rare word's mean decays into the subnormal numbers, which are slow to compute with.
            first[at] = if mean.abs() < 1e-30 { 0.0 } else { mean };
            second[at] = BETAS[1] * second[at] + (1.0 - BETAS[1]) * gradient * gradient;
            let change = first[at] * unbias[0] / ((second[at] * unbias[1]).sqrt() + EPSILON);
            weight[at] = weight[at] * decay - step.learning_rate * change;
        }
    }
}

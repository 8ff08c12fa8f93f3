//! Activations and their gradients, in place.

use rayon::prelude::*;

use super::loops::{TASK, exp, vectorized};
use crate::compute::Activation;
use crate::compute::kernels::{CUBIC, ROOT_2_OVER_PI};

pub fn forward(activation: Activation, x: &mut [f32]) {
    x.par_chunks_mut(TASK).for_each(|x| activate(activation, x));
}

/// Turns the output's gradient into that of `x`.
pub fn backward(activation: Activation, x: &[f32], gradient: &mut [f32]) {
    let tasks = (x.par_chunks(TASK), gradient.par_chunks_mut(TASK)).into_par_iter();
    tasks.for_each(|(x, gradient)| differentiate(activation, x, gradient));
}

// The compiler makes a loop of its own for each activation.
vectorized! {
    fn activate(activation: Activation, x: &mut [f32]) {
        for x in x {
            *x = value_and_slope(activation, *x).0;
        }
    }
}

vectorized! {
    fn differentiate(activation: Activation, x: &[f32], gradient: &mut [f32]) {
        for (&x, gradient) in x.iter().zip(gradient) {
            *gradient *= value_and_slope(activation, x).1;
        }
    }
}

#[inline(always)]
fn value_and_slope(activation: Activation, x: f32) -> (f32, f32) {
    let gated = |(gate, slope): (f32, f32)| (x * gate, gate + x * slope);
    match activation {
        Activation::Gelu => gated(normal(x)),
        Activation::GeluTanh => {
            let (tanh, slope) = tanh(ROOT_2_OVER_PI * x * (1.0 + CUBIC * x * x));
            gated((0.5 + 0.5 * tanh, 0.5 * slope * ROOT_2_OVER_PI * (1.0 + 3.0 * CUBIC * x * x)))
        }
        Activation::Relu => gated(((x > 0.0).into(), 0.0)),
        Activation::Tanh => tanh(x),
    }
}

#[inline(always)]
fn tanh(x: f32) -> (f32, f32) {
    let power = exp(-2.0 * x.abs());
    let tanh = ((1.0 - power) / (1.0 + power)).copysign(x);
    (tanh, 1.0 - tanh * tanh)
}

/// Φ(x) and its density, by Abramowitz and Stegun's formula 26.2.17 (error under 1e-7).
#[inline(always)]
fn normal(x: f32) -> (f32, f32) {
    let density = 0.398_942_3 * exp(-0.5 * x * x);
    let t = 1.0 / (1.0 + 0.231_641_9 * x.abs());
    let terms = [-1.821_255_9, 1.781_477_9, -0.356_563_78, 0.319_381_54];
    let tail = density * t * terms.iter().fold(1.330_274_5, |sum, term| sum * t + term);
    (if x < 0.0 { tail } else { 1.0 - tail }, density)
}

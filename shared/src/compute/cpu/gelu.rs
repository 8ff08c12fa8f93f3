//! GELU and its gradient.

use rayon::prelude::*;

use super::loops::{TASK, exp, vectorized};
use crate::compute::Matrix;
use crate::compute::matrix::View;

pub fn forward(x: View) -> Matrix {
    let mut values = vec![0.0; x.values.len()];
    (values.par_chunks_mut(TASK), x.values.par_chunks(TASK))
        .into_par_iter()
        .for_each(|(out, x)| activate(out, x));
    Matrix { columns: x.columns, values }
}

pub fn backward(x: View, gradient: View) -> Matrix {
    let mut values = vec![0.0; x.values.len()];
    (values.par_chunks_mut(TASK), x.values.par_chunks(TASK), gradient.values.par_chunks(TASK))
        .into_par_iter()
        .for_each(|(out, x, gradient)| differentiate(out, x, gradient));
    Matrix { columns: x.columns, values }
}

vectorized! {
    fn activate(out: &mut [f32], x: &[f32]) {
        for (out, &x) in out.iter_mut().zip(x) {
            *out = x * normal(x).0;
        }
    }
}

vectorized! {
    fn differentiate(out: &mut [f32], x: &[f32], gradient: &[f32]) {
        for ((out, &x), gradient) in out.iter_mut().zip(x).zip(gradient) {
            let (below, density) = normal(x);
            *out = gradient * (below + x * density);
        }
    }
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

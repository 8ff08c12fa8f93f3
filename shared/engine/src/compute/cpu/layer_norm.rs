//! Layer normalization of each row.

use rayon::prelude::*;

use super::loops::{TASK, sum_of, vectorized};
use super::rows::add;
use crate::compute::Matrix;
use crate::compute::matrix::View;

pub fn forward(x: &mut [f32], residual: Option<View>, [gain, bias]: [View; 2], epsilon: f32) {
    let task = TASK.next_multiple_of(gain.columns);
    x.par_chunks_mut(task).enumerate().for_each(|(number, rows)| {
        residual.inspect(|residual| add(rows, &residual.values[number * task..], 1.0));
        normalize(rows, gain.values, bias.values, epsilon);
    });
}

pub fn backward(
    x: View,
    residual: Option<View>,
    gain: View,
    gradient: View,
    epsilon: f32,
) -> [Matrix; 2] {
    let (mut of_x, mut of_gain) = (x.values.to_vec(), gradient.values.to_vec());
    let task = TASK.next_multiple_of(x.columns);
    let tasks = (of_x.par_chunks_mut(task), of_gain.par_chunks_mut(task)).into_par_iter();
    tasks.enumerate().for_each(|(number, (rows, gradient))| {
        residual.inspect(|residual| add(rows, &residual.values[number * task..], 1.0));
        differentiate(rows, gradient, gain.values, epsilon);
    });
    [of_x, of_gain].map(|values| Matrix { columns: x.columns, values })
}

/// Gives a row mean 0 and variance 1, and returns the factor that it was scaled by.
#[inline(always)]
fn standardize(row: &mut [f32], epsilon: f32) -> f32 {
    let width = row.len() as f32;
    let mean = sum_of(row, row, |x, _| x) / width;
    let variance = sum_of(row, row, |x, _| (x - mean) * (x - mean)) / width;
    let factor = (variance + epsilon).sqrt().recip();
    for x in row {
        *x = (*x - mean) * factor;
    }
    factor
}

vectorized! {
    fn normalize(rows: &mut [f32], gain: &[f32], bias: &[f32], epsilon: f32) {
        for row in rows.chunks_exact_mut(gain.len()) {
            standardize(row, epsilon);
            for ((x, gain), bias) in row.iter_mut().zip(gain).zip(bias) {
                *x = *x * gain + bias;
            }
        }
    }
}

vectorized! {
    // Turns x into its gradient, and the output's gradient into the gain's.
    fn differentiate(x: &mut [f32], gradient: &mut [f32], gain: &[f32], epsilon: f32) {
        let width = gain.len();
        let mut scaled = vec![0.0; width];
        for (row, gradient) in x.chunks_exact_mut(width).zip(gradient.chunks_exact_mut(width)) {
            let factor = standardize(row, epsilon);
            for at in 0..width {
                scaled[at] = gradient[at] * gain[at];
                gradient[at] *= row[at];
            }
            let mean = sum_of(&scaled, row, |g, _| g) / width as f32;
            let along = sum_of(&scaled, row, |g, x| g * x) / width as f32;
            for (x, scaled) in row.iter_mut().zip(&scaled) {
                *x = factor * (scaled - mean - *x * along);
            }
        }
    }
}

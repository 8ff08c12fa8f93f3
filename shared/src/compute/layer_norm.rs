//! Layer normalization of each row. Inputs: x `[rows, width]`, weight and bias `[1, width]`.

use burn::tensor::Tensor;
use burn::tensor::backend::Backend;

use super::loops::{sum_of, vectorized};
use super::{Matrix, Operation, View};

#[derive(Clone, Debug)]
pub struct LayerNorm {
    pub epsilon: f32,
}

impl Operation<3> for LayerNorm {
    fn compose<B: Backend>(&self, [x, weight, bias]: [Tensor<B, 2>; 3]) -> Tensor<B, 2> {
        let centred = x.clone() - x.mean_dim(1);
        let variance = (centred.clone() * centred.clone()).mean_dim(1);
        centred / (variance + self.epsilon).sqrt() * weight + bias
    }

    fn forward(&self, [x, weight, bias]: [View; 3]) -> Matrix {
        let mut values = x.values.to_vec();
        normalize(&mut values, weight.values, bias.values, self.epsilon);
        Matrix { columns: x.columns, values }
    }

    fn backward(&self, [x, weight, _]: [View; 3], gradient: View) -> [Matrix; 3] {
        let mut of_inputs = [x.values.to_vec(), vec![0.0; x.columns], vec![0.0; x.columns]];
        differentiate(&mut of_inputs, weight.values, gradient.values, self.epsilon);
        of_inputs.map(|values| Matrix { columns: x.columns, values })
    }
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
    fn normalize(rows: &mut [f32], weight: &[f32], bias: &[f32], epsilon: f32) {
        for row in rows.chunks_exact_mut(weight.len()) {
            standardize(row, epsilon);
            for ((x, weight), bias) in row.iter_mut().zip(weight).zip(bias) {
                *x = *x * weight + bias;
            }
        }
    }
}

vectorized! {
    // The first of `out` holds x on the way in.
    fn differentiate(out: &mut [Vec<f32>; 3], weight: &[f32], gradient: &[f32], epsilon: f32) {
        let width = weight.len();
        let [rows, of_weight, of_bias] = out;
        let (of_weight, of_bias) = (&mut of_weight[..width], &mut of_bias[..width]);
        let mut scaled = vec![0.0; width];
        for (row, gradient) in rows.chunks_exact_mut(width).zip(gradient.chunks_exact(width)) {
            let factor = standardize(row, epsilon);
            for at in 0..width {
                of_weight[at] += gradient[at] * row[at];
                of_bias[at] += gradient[at];
                scaled[at] = gradient[at] * weight[at];
            }
            let mean = sum_of(&scaled, row, |g, _| g) / width as f32;
            let along = sum_of(&scaled, row, |g, x| g * x) / width as f32;
            for (x, scaled) in row.iter_mut().zip(&scaled) {
                *x = factor * (scaled - mean - *x * along);
            }
        }
    }
}

//! Sums of whole rows.

use rayon::prelude::*;

use super::loops::{TASK, vectorized};
use crate::compute::matrix::View;
use crate::compute::{Gather, Matrix};

pub fn column_sums(x: View) -> Matrix {
    let mut sums = Matrix::filled([1, x.columns], 0.0);
    x.values.chunks_exact(x.columns).for_each(|row| add(&mut sums.values, row, 1.0));
    sums
}

pub fn gather(gather: &Gather, x: View) -> Matrix {
    let mut out = Matrix::filled([gather.rows(), x.columns], 0.0);
    let rows = out.values.par_chunks_mut(x.columns).with_min_len(4 * TASK / x.columns);
    rows.enumerate().for_each(|(row, sum)| {
        gather
            .terms(row)
            .for_each(|(source, share)| add(sum, &x.values[source * x.columns..], share));
    });
    out
}

vectorized! {
    pub fn add(sum: &mut [f32], row: &[f32], share: f32) {
        sum.iter_mut().zip(row).for_each(|(sum, x)| *sum += share * x);
    }
}

//! Dropout, in place.

use rayon::prelude::*;

use super::loops::{TASK, vectorized};
use crate::compute::Mask;
use crate::compute::mask::{FIRST_FACTOR, SECOND_FACTOR};

pub fn apply(mask: Mask, x: &mut [f32]) {
    x.par_chunks_mut(TASK).enumerate().for_each(|(task, x)| drop_out(mask, task * TASK, x));
}

vectorized! {
    fn drop_out(mask: Mask, first: usize, x: &mut [f32]) {
        let (threshold, scale) = (mask.threshold(), mask.scale());
        for (at, x) in x.iter_mut().enumerate() {
            let hash = (first + at) as u32 ^ mask.key;
            let hash = (hash ^ (hash >> 16)).wrapping_mul(FIRST_FACTOR);
            let hash = (hash ^ (hash >> 15)).wrapping_mul(SECOND_FACTOR);
            *x = if (hash ^ (hash >> 16)) < threshold { 0.0 } else { *x * scale };
        }
    }
}

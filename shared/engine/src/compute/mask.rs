//! Dropout whose mask is a hash of each number's place: alike on every device, and never uploaded.

use burn::tensor::Tensor;

use super::engine::Saved;
use super::{Kernels, Operation};

/// Of the hash: Wellons's `lowbias32`.
pub(super) const FIRST_FACTOR: u32 = 0x7feb_352d;
pub(super) const SECOND_FACTOR: u32 = 0x846c_a68b;

/// Zeroes a share of a matrix, and scales the rest up to make good the loss.
#[derive(Clone, Copy, Debug)]
pub struct Mask {
    /// From 0 to under 1.
    pub rate: f32,
    /// Each gives another mask.
    pub key: u32,
}

impl Mask {
    /// A number is dropped if its hash is under this.
    pub(super) fn threshold(self) -> u32 {
        (self.rate * u32::MAX as f32) as u32
    }

    pub(super) fn scale(self) -> f32 {
        (1.0 - self.rate).recip()
    }
}

impl Operation<1> for Mask {
    fn forward<B: Kernels>(&self, [x]: [Tensor<B, 2>; 1]) -> (Tensor<B, 2>, Option<Tensor<B, 2>>) {
        (B::masked(*self, x), None)
    }

    fn backward<B: Kernels>(
        &self,
        _: Saved<B, 1>,
        gradient: Tensor<B, 2>,
        _: [bool; 1],
    ) -> [Option<Tensor<B, 2>>; 1] {
        [Some(B::masked(*self, gradient))]
    }
}

//! Products of matrices that lie inside larger ones, without copying them out.

use std::borrow::Cow;
use std::ops::Range;

/// A strided matrix.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub values: &'a [f32],
    pub shape: [usize; 2],
    pub strides: [usize; 2],
}

impl<'a> Block<'a> {
    pub fn new(values: &'a [f32], shape: [usize; 2], row_stride: usize) -> Self {
        Self { values, shape, strides: [row_stride, 1] }
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    pub fn rows(self, rows: Range<usize>) -> Self {
        let values = &self.values[rows.start * self.strides[0]..];
        Self { values, shape: [rows.len(), self.shape[1]], ..self }
    }

    /// The values row after row.
    pub fn row_major(self) -> Cow<'a, [f32]> {
        let ([rows, columns], [down, across]) = (self.shape, self.strides);
        if self.strides == [columns, 1] {
            return self.values[..rows * columns].into();
        }
        // Sixteen columns at a time, so that the lines read of a transposed matrix stay in the cache.
        let mut out = vec![0.0; rows * columns];
        for first in (0..columns).step_by(16) {
            for (row, out) in out.chunks_exact_mut(columns).enumerate() {
                let values = &self.values[row * down + first * across..];
                let part = &mut out[first..columns.min(first + 16)];
                part.iter_mut().enumerate().for_each(|(at, out)| *out = values[at * across]);
            }
        }
        out.into()
    }

    fn fits(&self) -> bool {
        let ([rows, columns], [down, across]) = (self.shape, self.strides);
        rows > 0 && columns > 0 && (rows - 1) * down + (columns - 1) * across < self.values.len()
    }
}

/// Adds `scale · a · b` to the rows of `out`, which begin `row_stride` apart.
#[allow(unsafe_code)]
pub fn multiply(out: &mut [f32], row_stride: usize, a: Block, b: Block, scale: f32) {
    let ([rows, depth], [_, columns]) = (a.shape, b.shape);
    assert!(depth == b.shape[0] && columns <= row_stride);
    assert!(a.fits() && b.fits() && Block::new(out, [rows, columns], row_stride).fits());
    let ([a_down, a_across], [b_down, b_across]) =
        (a.strides.map(|s| s as isize), b.strides.map(|s| s as isize));
    // SAFETY: the assertions keep all three matrices inside their slices, and `out` is borrowed
    // mutably, so it overlaps neither of the others.
    #[rustfmt::skip]
    unsafe {
        gemm::gemm(
            rows, columns, depth,
            out.as_mut_ptr(), 1, row_stride as isize, true,
            a.values.as_ptr(), a_across, a_down,
            b.values.as_ptr(), b_across, b_down,
            1.0, scale, false, false, false, gemm::Parallelism::None,
        );
    };
}

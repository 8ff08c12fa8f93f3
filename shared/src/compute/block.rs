//! Products of small matrices that lie inside larger ones, without copying them out.

/// A strided matrix whose every element is within `values`.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    values: &'a [f32],
    pub shape: [usize; 2],
    strides: [usize; 2],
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

    fn fits(&self) -> bool {
        let ([rows, columns], [down, across]) = (self.shape, self.strides);
        rows > 0 && columns > 0 && (rows - 1) * down + (columns - 1) * across < self.values.len()
    }
}

/// Writes `scale · a · b` to the rows of `out`, which begin `row_stride` apart.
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
            out.as_mut_ptr(), 1, row_stride as isize, false,
            a.values.as_ptr(), a_across, a_down,
            b.values.as_ptr(), b_across, b_down,
            0.0, scale, false, false, false, gemm::Parallelism::None,
        );
    };
}

//! The innermost loop of an integer product, for each instruction set that can pair multiplications.

/// How many terms are summed as integers.
pub const RUN: usize = 128;

/// Part of a row of the left factor.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Run {
    pub levels: [i16; RUN],
    /// What 1 stands for.
    pub step: f32,
}

type Add = unsafe fn(&mut [f32], &[Run], &[i32], &[f32]);

/// A way to multiply `height` rows by `width` columns in registers, which this processor has.
#[derive(Clone, Copy)]
pub struct Tiles {
    pub height: usize,
    pub width: usize,
    add: Add,
}

impl Tiles {
    /// The fastest first. Elsewhere, as on Arm, floats are as fast.
    pub fn available() -> impl Iterator<Item = Self> {
        let all: [Option<Self>; _] = [
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx512vnni").then_some(avx512::TILES),
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx2").then_some(avx2::TILES),
            #[cfg(target_feature = "simd128")]
            Some(simd128::TILES),
        ];
        all.into_iter().flatten()
    }

    /// Adds one run's products to `sums`, `[rows, width]`.
    #[allow(unsafe_code)]
    pub fn add(self, sums: &mut [f32], rows: &[Run], pairs: &[i32], steps: &[f32]) {
        // SAFETY: the function needs only its instruction set, which `available` has found.
        unsafe { (self.add)(sums, rows, pairs, steps) }
    }
}

/// A tile is two vectors wide. `$dot` adds to each 32-bit lane the products of its two halves.
#[allow(unused_macros)]
macro_rules! tiles {
    ($feature:literal, $vector:ty, $height:literal, $splat:path, $dot:expr) => {
        use bytemuck::cast;

        use super::{RUN, Run, Tiles};

        const LANES: usize = size_of::<$vector>() / 4;
        pub const TILES: Tiles = Tiles { height: $height, width: 2 * LANES, add };

        #[target_feature(enable = $feature)]
        fn add(sums: &mut [f32], rows: &[Run], pairs: &[i32], steps: &[f32]) {
            let pairs = &pairs.as_chunks::<LANES>().0.as_chunks::<2>().0[..RUN / 2];
            let steps = &steps[..2 * LANES];
            let sums = sums.as_chunks_mut::<{ 2 * LANES }>().0.as_chunks_mut::<$height>().0;
            for (sums, rows) in sums.iter_mut().zip(rows.as_chunks::<$height>().0) {
                let mut tile = [[$splat(0); 2]; $height];
                for (at, columns) in pairs.iter().enumerate() {
                    let columns: [$vector; 2] = cast(*columns);
                    for (tile, row) in tile.iter_mut().zip(rows) {
                        let pair = $splat(cast(row.levels.as_chunks::<2>().0[at]));
                        *tile = [$dot(tile[0], pair, columns[0]), $dot(tile[1], pair, columns[1])];
                    }
                }
                for ((sums, tile), row) in sums.iter_mut().zip(tile).zip(rows) {
                    let tile: [i32; 2 * LANES] = cast(tile);
                    for ((sum, whole), step) in sums.iter_mut().zip(tile).zip(steps) {
                        *sum += whole as f32 * row.step * step;
                    }
                }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::{__m512i, _mm512_dpwssd_epi32, _mm512_set1_epi32};

    tiles!("avx512vnni", __m512i, 8, _mm512_set1_epi32, _mm512_dpwssd_epi32);
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256i, _mm256_add_epi32, _mm256_madd_epi16, _mm256_set1_epi32};

    tiles!("avx2", __m256i, 6, _mm256_set1_epi32, |sum, a, b| {
        _mm256_add_epi32(sum, _mm256_madd_epi16(a, b))
    });
}

#[cfg(target_feature = "simd128")]
mod simd128 {
    use std::arch::wasm32::{i32x4_add, i32x4_dot_i16x8, i32x4_splat, v128};

    tiles!("simd128", v128, 4, i32x4_splat, |sum, a, b| i32x4_add(sum, i32x4_dot_i16x8(a, b)));
}

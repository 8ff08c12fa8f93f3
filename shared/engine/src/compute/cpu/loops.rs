//! Arithmetic shaped so that the compiler turns the loops around it into SIMD.

/// Compiles a function once more for each wider instruction set, and picks at run time. None of
/// them fuses or reorders arithmetic, so all give the same bits.
macro_rules! vectorized {
    ($function:item) => {
        #[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
        $function
    };
}
pub(super) use vectorized;

/// Numbers that one thread takes at a time.
pub const TASK: usize = 16 * 1024;

/// Adding 1.5 · 2²³ rounds to a whole number, and leaves that in the low bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// eˣ for x ≤ 0, within 1e-6 of it relatively. The standard library's is a call for each number.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    // Results stop well short of the subnormal numbers, which are slow to compute with.
    let x = if x < -50.0 { -50.0 } else { x };
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let whole = shifted - ROUNDER;
    let rest = x - whole * LN_2_HIGH - whole * LN_2_LOW;
    let series = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let power_of_two = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    series.iter().fold(1.0 / 720.0, |sum, term| sum * rest + term) * power_of_two
}

/// Σ term(aᵢ, bᵢ), in eight running sums.
#[inline(always)]
pub fn sum_of(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..8 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f32>() + sums.iter().sum::<f32>()
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_is_within_a_millionth() {
        for x in (0..5000).map(|step| step as f32 * -0.01) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-6, "{x}");
        }
    }
}

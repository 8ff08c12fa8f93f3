//! Products in 16-bit integers, of which x86 and wasm multiply twice as many at once as of floats.
//!
//! Both factors are cut into runs along the sum, and each run is scaled to a norm just under
//! 2¹⁵. Then each number fits 16 bits and, by Cauchy and Schwarz, each sum fits 32. The result is
//! within 2e-4 of the exact one, relatively, and a row's does not depend on the rows beside it.

use rayon::prelude::*;

use super::block::Block;
use super::loops::{ROUNDER, sum_of, vectorized};
use super::tiles::{RUN, Run, Tiles};

/// Rounding adds at most √RUN / 2 to a norm.
const NORM: f32 = 32_760.0;

/// A right factor, in panels of a few columns.
pub struct Packed {
    tiles: Tiles,
    columns: usize,
    runs: usize,
    /// `[runs, panels, RUN / 2, panel width]`: the numbers of two neighbouring rows in each.
    pairs: Vec<i32>,
    /// `[runs, panels, panel width]`.
    steps: Vec<f32>,
}

impl std::fmt::Debug for Packed {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} packed columns", self.columns)
    }
}

impl Packed {
    pub fn new(right: Block, tiles: Tiles) -> Self {
        let [depth, columns] = right.shape;
        let (runs, padded) = (depth.div_ceil(RUN), columns.next_multiple_of(tiles.width));
        let (mut pairs, mut steps) = (vec![0; runs * padded * RUN / 2], vec![0.0; runs * padded]);
        let parts = (pairs.par_chunks_mut(padded * RUN / 2), steps.par_chunks_mut(padded));
        parts.into_par_iter().enumerate().for_each(|(run, (pairs, steps))| {
            let rows = right.rows(run * RUN..depth.min((run + 1) * RUN));
            pack_columns(&rows.row_major(), columns, tiles.width, pairs, steps);
        });
        Self { tiles, columns, runs, pairs, steps }
    }

    /// Adds `scale · left · self` to `out`.
    pub fn multiply(&self, out: &mut [f32], left: Block, scale: f32) {
        let (Tiles { height, width, .. }, [rows, depth]) = (self.tiles, left.shape);
        let (groups, panels) = (rows.div_ceil(height), self.columns.div_ceil(width));
        // `[runs, rows]`, with rows of zeros to fill the last group.
        let mut runs = vec![Run { levels: [0; RUN], step: 0.0 }; self.runs * groups * height];
        pack_rows(&left.row_major(), depth, scale, &mut runs);

        let mut sums = vec![0.0; groups * height * width];
        for (panel, first) in (0..self.columns).step_by(width).enumerate() {
            sums.fill(0.0);
            for (run, left) in runs.chunks_exact(groups * height).enumerate() {
                let at = (run * panels + panel) * width;
                let pairs = &self.pairs[at * RUN / 2..][..width * RUN / 2];
                self.tiles.add(&mut sums, left, pairs, &self.steps[at..at + width]);
            }
            add_panel(
                &mut out[first..],
                self.columns,
                &sums,
                width,
                width.min(self.columns - first),
            );
        }
    }
}

/// What 1 stands for in a run. A number that is not finite makes it so too, and so the result.
#[inline(always)]
fn step(squares: f32) -> f32 {
    // The floor covers numbers so small that their squares vanish.
    (squares.sqrt() + 1e-14) / NORM
}

/// The nearest whole number, in the low 16 bits.
#[inline(always)]
fn level(x: f32) -> u32 {
    (x + ROUNDER).to_bits()
}

vectorized! {
    fn add_panel(out: &mut [f32], stride: usize, sums: &[f32], width: usize, columns: usize) {
        for (row, sums) in out.chunks_mut(stride).zip(sums.chunks_exact(width)) {
            let (eights, rest) = row[..columns].as_chunks_mut::<8>();
            for (out, sums) in eights.iter_mut().zip(sums.as_chunks::<8>().0) {
                *out = std::array::from_fn(|at| out[at] + sums[at]);
            }
            rest.iter_mut().zip(&sums[columns / 8 * 8..]).for_each(|(out, sum)| *out += sum);
        }
    }
}

vectorized! {
    fn pack_rows(rows: &[f32], depth: usize, scale: f32, runs: &mut [Run]) {
        let padded = runs.len() / depth.div_ceil(RUN);
        for (row, values) in rows.chunks_exact(depth).enumerate() {
            for (run, values) in values.chunks(RUN).enumerate() {
                let (run, step) = (&mut runs[run * padded + row], step(sum_of(values, values, |x, _| x * x)));
                let inverse = step.recip();
                run.levels.iter_mut().zip(values).for_each(|(out, x)| *out = level(x * inverse) as i16);
                run.step = step * scale;
            }
        }
    }
}

vectorized! {
    fn pack_columns(rows: &[f32], columns: usize, width: usize, pairs: &mut [i32], steps: &mut [f32]) {
        for row in rows.chunks_exact(columns) {
            steps.iter_mut().zip(row).for_each(|(squares, x)| *squares += x * x);
        }
        steps.iter_mut().for_each(|squares| *squares = step(*squares));
        let inverses = Vec::from_iter(steps.iter().map(|step| step.recip()));
        let (zeros, mut line) = (vec![0.0; columns], vec![0; steps.len()]);
        for (number, two) in rows.chunks(2 * columns).enumerate() {
            let (low, high) = two.split_at(columns);
            let high = if high.is_empty() { &zeros } else { high };
            for (((out, low), high), inverse) in line.iter_mut().zip(low).zip(high).zip(&inverses) {
                *out = (level(low * inverse) & 0xffff | level(high * inverse) << 16) as i32;
            }
            // Every width is a multiple of eight, and a copy of a fixed size needs no call.
            for (panel, part) in pairs.chunks_exact_mut(width * RUN / 2).zip(line.chunks_exact(width)) {
                let eights = panel[number * width..].as_chunks_mut::<8>().0;
                eights.iter_mut().zip(part.as_chunks().0).for_each(|(out, eight)| *out = *eight);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use records::Seed;

    use super::super::block;
    use super::*;

    /// ‖found − exact‖ / ‖exact‖, for each instruction set that this processor has.
    fn errors(left: &[f32], right: &[f32], [rows, depth, columns]: [usize; 3]) -> Vec<f32> {
        let left = Block::new(left, [rows, depth], depth);
        let right = Block::new(right, [columns, depth], depth).transposed();
        let mut exact = vec![0.0; rows * columns];
        block::multiply(&mut exact, columns, left, right, 0.5);
        let error = |tiles| {
            let mut found = vec![0.0; rows * columns];
            Packed::new(right, tiles).multiply(&mut found, left, 0.5);
            let squares = sum_of(&found, &exact, |found, exact| (found - exact).powi(2));
            (squares / sum_of(&exact, &exact, |x, _| x * x)).sqrt()
        };
        Tiles::available().map(error).collect()
    }

    #[test]
    fn ragged_shapes_are_close_at_any_magnitude() {
        let mut rng = Seed(1).rng("factors");
        for size in [1.0, 1e-9, 1e9] {
            let left = Vec::from_iter((0..13 * 301).map(|_| size * rng.random_range(-1.0..1.0)));
            let right = Vec::from_iter((0..301 * 37).map(|_| rng.random_range(-1.0..1.0)));
            assert!(errors(&left, &right, [13, 301, 37]).iter().all(|&error| error < 2e-4));
        }
    }

    #[test]
    fn parallel_factors_and_lone_numbers_do_not_overflow() {
        let (even, mut lone) = ([-3.0; 256], [0.0; 256]);
        lone[7] = 5.0;
        for factor in [even, lone] {
            assert!(errors(&factor, &factor, [1, 256, 1]).iter().all(|&error| error < 4e-4));
        }
    }

    #[test]
    fn a_number_that_is_not_finite_shows_in_the_result() {
        for bad in [f32::NAN, f32::INFINITY] {
            for tiles in Tiles::available() {
                let (values, mut out) = ([1.0, bad, 1.0, 1.0], [0.0; 4]);
                let square = Block::new(&values, [2, 2], 2);
                Packed::new(square, tiles).multiply(&mut out, square, 1.0);
                assert_eq!(out.map(f32::is_finite), [false, false, true, false]);
            }
        }
    }
}

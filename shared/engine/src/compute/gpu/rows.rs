//! Sums of whole rows, and sums across the units of a cube.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::{Dense, UNITS, lanes};
use crate::compute::Gather;

/// A cube sums this many columns, and divides their rows among its units.
const COLUMNS: usize = 8;
const PARTS: usize = UNITS as usize / COLUMNS;

pub fn column_sums<R: CubeRuntime>(x: &Dense<R>) -> Dense<R> {
    let out = x.beside([1, x.shape()[1]]);
    let cubes = CubeCount::new_1d(out.len().div_ceil(COLUMNS) as u32);
    sum_columns::launch::<R>(x.client(), cubes, CubeDim::new_1d(UNITS), x.array(), out.array());
    out
}

#[cube(launch)]
fn sum_columns(x: &Array<f32>, out: &mut Array<f32>) {
    let (unit, columns) = (UNIT_POS as usize, out.len());
    let column = CUBE_POS * COLUMNS + unit % COLUMNS;
    let mut sum = 0f32;
    if column < columns {
        for at in range_stepped(unit / COLUMNS * columns + column, x.len(), PARTS * columns) {
            sum += x[at];
        }
    }
    let mut parts = SharedMemory::<f32>::new(PARTS * COLUMNS);
    parts[unit] = sum;
    sync_cube();
    if unit < COLUMNS && column < columns {
        for part in 1..PARTS {
            sum += parts[part * COLUMNS + unit];
        }
        out[column] = sum;
    }
}

pub fn gather<R: CubeRuntime>(gather: &Gather, x: &Dense<R>) -> Dense<R> {
    let [_, columns] = x.shape();
    let (out, lanes) = (x.beside([gather.rows(), columns]), lanes(columns));
    gather_rows::launch::<R>(
        x.client(),
        x.cubes_for(out.len() / lanes),
        CubeDim::new_1d(UNITS),
        lanes,
        x.table(&gather.starts).array(),
        x.table(&gather.sources).array(),
        x.table(&gather.shares).array(),
        x.array(),
        out.array(),
        columns / lanes,
    );
    out
}

#[cube(launch)]
fn gather_rows<N: Size>(
    starts: &Array<u32>,
    sources: &Array<u32>,
    shares: &Array<f32>,
    x: &Array<Vector<f32, N>>,
    out: &mut Array<Vector<f32, N>>,
    columns: usize,
) {
    if ABSOLUTE_POS < out.len() {
        let (row, column) = (ABSOLUTE_POS / columns, ABSOLUTE_POS % columns);
        let mut sum = Vector::new(0f32);
        for term in starts[row] as usize..starts[row + 1] as usize {
            sum += Vector::new(shares[term]) * x[sources[term] as usize * columns + column];
        }
        out[ABSOLUTE_POS] = sum;
    }
}

/// Gives every one of a cube's `units` the sum of their values.
#[cube]
pub fn cube_sum(value: f32, #[comptime] units: usize) -> f32 {
    let mut values = SharedMemory::<f32>::new(units);
    values[UNIT_POS as usize] = value;
    sync_cube();
    let mut sum = 0f32;
    for unit in 0..units {
        sum += values[unit];
    }
    // The compiler may give this memory to the next sum.
    sync_cube();
    sum
}

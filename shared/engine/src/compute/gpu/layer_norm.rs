//! Layer normalization, a row to a cube.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::Dense;
use super::rows::cube_sum;

const UNITS: usize = 64;

pub fn forward<R: CubeRuntime>(
    x: &Dense<R>,
    residual: Option<Dense<R>>,
    [gain, bias]: [Dense<R>; 2],
    epsilon: f32,
) -> Dense<R> {
    let (out, [rows, _]) = (x.beside(x.shape()), x.shape());
    normalize::launch::<R>(
        x.client(),
        CubeCount::new_1d(rows as u32),
        CubeDim::new_1d(UNITS as u32),
        rows_of(x, residual.as_ref(), epsilon),
        gain.array(),
        bias.array(),
        out.array(),
    );
    out
}

pub fn backward<R: CubeRuntime>(
    x: &Dense<R>,
    residual: Option<Dense<R>>,
    gain: &Dense<R>,
    gradient: &Dense<R>,
    epsilon: f32,
) -> [Dense<R>; 2] {
    let ([of_x, of_gain], [rows, _]) = ([(); 2].map(|()| x.beside(x.shape())), x.shape());
    differentiate::launch::<R>(
        x.client(),
        CubeCount::new_1d(rows as u32),
        CubeDim::new_1d(UNITS as u32),
        rows_of(x, residual.as_ref(), epsilon),
        gain.array(),
        gradient.array(),
        of_x.array(),
        of_gain.array(),
    );
    [of_x, of_gain]
}

fn rows_of<R: CubeRuntime>(
    x: &Dense<R>,
    residual: Option<&Dense<R>>,
    epsilon: f32,
) -> RowsLaunch<R> {
    let ([_, width], added) = (x.shape(), residual.unwrap_or(x));
    RowsLaunch::new(x.array(), added.array(), epsilon, residual.is_some(), width)
}

#[derive(CubeLaunch, CubeType)]
struct Rows {
    x: Array<f32>,
    residual: Array<f32>,
    epsilon: f32,
    #[cube(comptime)]
    has_residual: bool,
    #[cube(comptime)]
    width: usize,
}

/// This unit's columns of the cube's row, with mean 0 and variance 1, and the factor that did that.
#[cube]
fn standardize(rows: &Rows) -> (Array<f32>, f32) {
    let (width, count) = (comptime!(rows.width), comptime!(rows.width.div_ceil(UNITS)));
    let mut values = Array::<f32>::new(count);
    let mut sum = 0f32;
    #[unroll]
    for own in 0..count {
        let column = own * UNITS + UNIT_POS as usize;
        values[own] = 0f32;
        if column < width {
            values[own] = rows.x[CUBE_POS * width + column];
            if rows.has_residual {
                values[own] += rows.residual[CUBE_POS * width + column];
            }
        }
        sum += values[own];
    }
    let mean = cube_sum(sum, UNITS) / comptime!(width as f32);
    let mut squares = 0f32;
    #[unroll]
    for own in 0..count {
        if own * UNITS + (UNIT_POS as usize) < width {
            values[own] -= mean;
            squares += values[own] * values[own];
        }
    }
    let factor =
        1f32 / f32::sqrt(cube_sum(squares, UNITS) / comptime!(width as f32) + rows.epsilon);
    #[unroll]
    for own in 0..count {
        values[own] *= factor;
    }
    (values, factor)
}

#[cube(launch)]
fn normalize(rows: &Rows, gain: &Array<f32>, bias: &Array<f32>, out: &mut Array<f32>) {
    let (width, count) = (comptime!(rows.width), comptime!(rows.width.div_ceil(UNITS)));
    let (values, _) = standardize(rows);
    #[unroll]
    for own in 0..count {
        let column = own * UNITS + UNIT_POS as usize;
        if column < width {
            out[CUBE_POS * width + column] = values[own] * gain[column] + bias[column];
        }
    }
}

#[cube(launch)]
fn differentiate(
    rows: &Rows,
    gain: &Array<f32>,
    gradient: &Array<f32>,
    of_x: &mut Array<f32>,
    of_gain: &mut Array<f32>,
) {
    let (width, count) = (comptime!(rows.width), comptime!(rows.width.div_ceil(UNITS)));
    let (values, factor) = standardize(rows);
    let mut sum = 0f32;
    let mut along = 0f32;
    #[unroll]
    for own in 0..count {
        let column = own * UNITS + UNIT_POS as usize;
        if column < width {
            let at = CUBE_POS * width + column;
            of_gain[at] = gradient[at] * values[own];
            sum += gradient[at] * gain[column];
            along += gradient[at] * gain[column] * values[own];
        }
    }
    let mean = cube_sum(sum, UNITS) / comptime!(width as f32);
    let along = cube_sum(along, UNITS) / comptime!(width as f32);
    #[unroll]
    for own in 0..count {
        let column = own * UNITS + UNIT_POS as usize;
        if column < width {
            let at = CUBE_POS * width + column;
            of_x[at] = factor * (gradient[at] * gain[column] - mean - values[own] * along);
        }
    }
}

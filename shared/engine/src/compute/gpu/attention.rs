//! Attention, a cube to each head of each text.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::{Dense, lanes};
use crate::compute::Attention;

/// Units of a cube where each takes a query, and where each takes a few columns of a row.
const QUERY_UNITS: u32 = 32;
const COLUMN_UNITS: u32 = 128;

struct Grid<R: CubeRuntime> {
    /// For each text and one past the last: its first row, first output row and first weight.
    table: Dense<R>,
    cubes: CubeCount,
    lanes: usize,
    /// In vectors.
    head_width: usize,
    outputs: usize,
    weights: usize,
}

impl<R: CubeRuntime> Grid<R> {
    fn new(attention: &Attention, qkv: &Dense<R>) -> Self {
        let (texts, heads) = (attention.texts(), attention.heads());
        let ends = (0..texts.len()).map(|text| {
            [texts[text].end, attention.outputs_of(text).end, attention.weights_of(text).end]
        });
        let table = Vec::from_iter([0; 3].into_iter().chain(ends.flatten()).map(|at| at as u32));
        let head_width = qkv.shape()[1] / 3 / heads;
        Self {
            table: qkv.table(&table),
            cubes: CubeCount::new_2d(texts.len() as u32, heads as u32),
            lanes: lanes(head_width),
            head_width: head_width / lanes(head_width),
            outputs: table[table.len() - 2] as usize,
            weights: table[table.len() - 1] as usize,
        }
    }
}

pub fn weights<R: CubeRuntime>(attention: &Attention, qkv: &Dense<R>) -> Dense<R> {
    let grid = Grid::new(attention, qkv);
    let out = qkv.beside([1, grid.weights]);
    softmax::launch::<R>(
        qkv.client(),
        grid.cubes,
        CubeDim::new_1d(QUERY_UNITS),
        grid.lanes,
        grid.table.array(),
        qkv.array(),
        out.array(),
        grid.head_width,
        attention.is_causal,
    );
    out
}

pub fn forward<R: CubeRuntime>(
    attention: &Attention,
    qkv: &Dense<R>,
    weights: &Dense<R>,
) -> Dense<R> {
    let grid = Grid::new(attention, qkv);
    let out = qkv.beside([grid.outputs, qkv.shape()[1] / 3]);
    attend::launch::<R>(
        qkv.client(),
        grid.cubes,
        CubeDim::new_1d(COLUMN_UNITS),
        grid.lanes,
        grid.table.array(),
        qkv.array(),
        weights.array(),
        out.array(),
        grid.head_width,
    );
    out
}

/// `dropout` is each weight's factor, and their products.
pub fn backward<R: CubeRuntime>(
    attention: &Attention,
    qkv: &Dense<R>,
    weights: &Dense<R>,
    dropout: Option<&[Dense<R>; 2]>,
    gradient: &Dense<R>,
) -> Dense<R> {
    let [factors, kept] = dropout.map_or([weights; 2], |both| both.each_ref());
    let grid = Grid::new(attention, qkv);
    let (of_scores, out) = (qkv.beside(weights.shape()), qkv.beside(qkv.shape()));
    score_gradients::launch::<R>(
        qkv.client(),
        grid.cubes.clone(),
        CubeDim::new_1d(QUERY_UNITS),
        grid.lanes,
        grid.table.array(),
        qkv.array(),
        weights.array(),
        factors.array(),
        gradient.array(),
        of_scores.array(),
        grid.head_width,
        dropout.is_some(),
    );
    input_gradients::launch::<R>(
        qkv.client(),
        grid.cubes,
        CubeDim::new_1d(COLUMN_UNITS),
        grid.lanes,
        grid.table.array(),
        qkv.array(),
        kept.array(),
        gradient.array(),
        of_scores.array(),
        out.array(),
        grid.head_width,
    );
    out
}

/// Where the cube's head lies. Places in `qkv` and in the output count vectors.
#[derive(CubeType)]
struct Head {
    queries: usize,
    keys: usize,
    /// Of the output; a row of `qkv` is three times as wide.
    width: usize,
    query: usize,
    key: usize,
    value: usize,
    output: usize,
    weights: usize,
}

#[cube]
fn locate(table: &Array<u32>, #[comptime] head_width: usize) -> Head {
    let (at, head) = (3 * CUBE_POS_X as usize, CUBE_POS_Y as usize);
    let width = CUBE_COUNT_Y as usize * head_width;
    let keys = (table[at + 3] - table[at]) as usize;
    let queries = (table[at + 4] - table[at + 1]) as usize;
    let query = table[at] as usize * 3 * width + head * head_width;
    Head {
        queries,
        keys,
        width,
        query,
        key: query + width,
        value: query + 2 * width,
        output: table[at + 1] as usize * width + head * head_width,
        weights: table[at + 2] as usize + head * queries * keys,
    }
}

/// Writes the dot products of one row of `rows` with the head's keys or values to `out`.
#[cube]
fn dots<N: Size>(
    rows: &Array<Vector<f32, N>>,
    row: usize,
    qkv: &Array<Vector<f32, N>>,
    first: usize,
    head: &Head,
    out: &mut SliceMut<f32>,
    #[comptime] head_width: usize,
) {
    let lanes = N::value();
    let mut own = Array::<Vector<f32, N>>::new(head_width);
    #[unroll]
    for column in 0..head_width {
        own[column] = rows[row + column];
    }
    for key in 0..head.keys {
        let mut sums = Vector::<f32, N>::new(0f32);
        #[unroll]
        for column in 0..head_width {
            sums += own[column] * qkv[first + key * 3 * head.width + column];
        }
        let mut sum = 0f32;
        #[unroll]
        for lane in 0..lanes {
            sum += sums[lane];
        }
        out[key] = sum / comptime!(((head_width * lanes) as f32).sqrt());
    }
}

/// Σᵢ weights[weight + i · weight_step] · rows[row + i · row_step].
#[cube]
fn blend<N: Size>(
    count: usize,
    weights: &Array<f32>,
    weight: usize,
    weight_step: usize,
    rows: &Array<Vector<f32, N>>,
    row: usize,
    row_step: usize,
) -> Vector<f32, N> {
    let mut sum = Vector::new(0f32);
    for at in 0..count {
        sum += Vector::new(weights[weight + at * weight_step]) * rows[row + at * row_step];
    }
    sum
}

#[cube(launch)]
fn softmax<N: Size>(
    table: &Array<u32>,
    qkv: &Array<Vector<f32, N>>,
    out: &mut Array<f32>,
    #[comptime] head_width: usize,
    #[comptime] is_causal: bool,
) {
    let head = locate(table, head_width);
    for query in range_stepped(UNIT_POS as usize, head.queries, QUERY_UNITS as usize) {
        let first = head.weights + query * head.keys;
        let mut row = out.slice_mut(first, first + head.keys);
        dots(qkv, head.query + query * 3 * head.width, qkv, head.key, &head, &mut row, head_width);
        let seen = if is_causal { query + 1 } else { head.keys };
        let mut most = row[0];
        for key in 0..seen {
            most = f32::max(most, row[key]);
        }
        let mut sum = 0f32;
        for key in 0..seen {
            sum += f32::exp(row[key] - most);
        }
        for key in 0..head.keys {
            row[key] = select(key < seen, f32::exp(row[key] - most) / sum, 0f32);
        }
    }
}

#[cube(launch)]
fn attend<N: Size>(
    table: &Array<u32>,
    qkv: &Array<Vector<f32, N>>,
    weights: &Array<f32>,
    out: &mut Array<Vector<f32, N>>,
    #[comptime] head_width: usize,
) {
    let head = locate(table, head_width);
    for own in range_stepped(UNIT_POS as usize, head.queries * head_width, COLUMN_UNITS as usize) {
        let (query, column) = (own / head_width, own % head_width);
        let row = head.weights + query * head.keys;
        out[head.output + query * head.width + column] =
            blend(head.keys, weights, row, 1usize, qkv, head.value + column, 3 * head.width);
    }
}

/// The gradient of QKᵀ.
#[cube(launch)]
fn score_gradients<N: Size>(
    table: &Array<u32>,
    qkv: &Array<Vector<f32, N>>,
    weights: &Array<f32>,
    factors: &Array<f32>,
    gradient: &Array<Vector<f32, N>>,
    out: &mut Array<f32>,
    #[comptime] head_width: usize,
    #[comptime] has_factors: bool,
) {
    let head = locate(table, head_width);
    for query in range_stepped(UNIT_POS as usize, head.queries, QUERY_UNITS as usize) {
        let first = head.weights + query * head.keys;
        let mut row = out.slice_mut(first, first + head.keys);
        let own = head.output + query * head.width;
        dots(gradient, own, qkv, head.value, &head, &mut row, head_width);
        if has_factors {
            for key in 0..head.keys {
                let kept = row[key] * factors[first + key];
                row[key] = kept;
            }
        }
        let mut mean = 0f32;
        for key in 0..head.keys {
            mean += row[key] * weights[first + key];
        }
        for key in 0..head.keys {
            row[key] = weights[first + key] * (row[key] - mean);
        }
    }
}

#[cube(launch)]
fn input_gradients<N: Size>(
    table: &Array<u32>,
    qkv: &Array<Vector<f32, N>>,
    weights: &Array<f32>,
    gradient: &Array<Vector<f32, N>>,
    of_scores: &Array<f32>,
    out: &mut Array<Vector<f32, N>>,
    #[comptime] head_width: usize,
) {
    let head = locate(table, head_width);
    let (queries, keys, stride) = (head.queries, head.keys, 3 * head.width);
    for own in range_stepped(UNIT_POS as usize, keys * head_width, COLUMN_UNITS as usize) {
        let (token, column) = (own / head_width, own % head_width);
        let (at, across) = (token * stride + column, head.weights + token * keys);
        let (down, asked) = (head.weights + token, select(token < queries, keys, 0usize));
        out[head.query + at] =
            blend(asked, of_scores, across, 1usize, qkv, head.key + column, stride);
        out[head.key + at] =
            blend(queries, of_scores, down, keys, qkv, head.query + column, stride);
        out[head.value + at] =
            blend(queries, weights, down, keys, gradient, head.output + column, head.width);
    }
}

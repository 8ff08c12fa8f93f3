//! A linear layer in one launch: a product, an adapter's second product, and the bias.
//!
//! A cube makes a square tile of the result. It moves slabs of both factors through shared memory,
//! fetching the next while it multiplies one: on tensor cores in TF32 where there are any.

use burn_cubecl::CubeRuntime;
use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::ops::permute;
use burn_cubecl::tensor::CubeTensor;
use cubecl::cmma::{self, MatrixIdent, MatrixLayout};
use cubecl::ir::features::MmaConfig;
use cubecl::ir::{ElemType, FloatKind, StorageType};
use cubecl::prelude::*;

use super::Dense;

/// A tensor core multiplies `SIDE` × `DEEP` by `DEEP` × `SIDE`, with a plane of units.
const SIDE: usize = 16;
const DEEP: usize = 8;
const PLANE: usize = 32;
/// With this many large tiles, a large GPU is busy.
const MANY_TILES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Plan {
    tile: usize,
    /// Of a slab.
    depth: usize,
    lanes: usize,
    has_cores: bool,
    /// Whether each factor's neighbours in memory are neighbours in the sum.
    along: [bool; 2],
}

impl Plan {
    fn units(self) -> usize {
        2 * self.tile
    }

    /// A factor's slab, laid out as the factor is: its lines, and their length.
    fn slab(self, factor: usize) -> [usize; 2] {
        if self.along[factor] { [self.tile, self.depth] } else { [self.depth, self.tile] }
    }

    /// A line's length in shared memory, padded so that units do not meet in one bank.
    fn pitch(self, factor: usize) -> usize {
        let padding = if !self.has_cores {
            1
        } else if self.along[factor] {
            4
        } else {
            8
        };
        self.slab(factor)[1] + padding
    }

    /// Vectors of a slab that each unit moves.
    fn share(self) -> usize {
        self.tile * self.depth / self.lanes / self.units()
    }

    fn layout(self, factor: usize) -> MatrixLayout {
        if self.along[factor] == (factor == 0) {
            MatrixLayout::RowMajor
        } else {
            MatrixLayout::ColMajor
        }
    }

    /// How far apart in a slab the result's rows or columns are, and the terms of the sum.
    fn steps(self, factor: usize) -> [usize; 2] {
        if self.along[factor] { [self.pitch(factor), 1] } else { [1, self.pitch(factor)] }
    }
}

pub fn multiply<R: CubeRuntime>(
    factors: [CubeTensor<R>; 2],
    second: Option<[CubeTensor<R>; 2]>,
    scale: f32,
    bias: Option<Dense<R>>,
    is_exact: bool,
) -> Dense<R> {
    let shape = |factor: &CubeTensor<R>| factor.meta.shape().dims::<2>();
    let ([rows, depth], [inner, columns]) = (shape(&factors[0]), shape(&factors[1]));
    let second_depth = second.as_ref().map_or(0, |pair| shape(&pair[0])[1]);
    let second_shapes = [[rows, second_depth], [second_depth, columns]];
    assert!(
        depth == inner && second.iter().all(|pair| pair.each_ref().map(shape) == second_shapes)
    );
    assert!(bias.iter().all(|bias| bias.len() == columns));

    let transposed = factors.each_ref().map(|x| x.meta.strides()[1] != 1);
    let lay_out = |[left, right]: [CubeTensor<R>; 2]| {
        [(left, transposed[0]), (right, transposed[1])].map(|(x, transposed)| {
            Dense(into_contiguous(if transposed { permute(x, &[1, 0]) } else { x }))
        })
    };
    let (factors, second) = (lay_out(factors), second.map(lay_out));
    let ([a, b], [c, d]) = (&factors, second.as_ref().unwrap_or(&factors));

    let [float, short] =
        [FloatKind::F32, FloatKind::TF32].map(|x| StorageType::from(ElemType::Float(x)));
    let (m, n, k) = (SIDE as u32, SIDE as u32, DEEP as u32);
    let cores = MmaConfig { a_type: short, b_type: short, cd_type: float, m, n, k };
    let has_cores = !is_exact
        && a.client().features().matmul.cmma.contains(&cores)
        && [a, b, c, d].iter().all(|factor| factor.shape()[1].is_multiple_of(4));
    let (tile, slab_depth) = match has_cores {
        true if rows.div_ceil(128) * columns.div_ceil(128) >= MANY_TILES => (128, 32),
        true => (64, 64),
        false => (32, 32),
    };
    let lanes = if has_cores { 4 } else { 1 };
    let plan =
        Plan { tile, depth: slab_depth, lanes, has_cores, along: [!transposed[0], transposed[1]] };

    let out = a.beside([rows, columns]);
    #[allow(unsafe_code)]
    // SAFETY: the shapes were checked above, and the kernel tests every place against them.
    unsafe {
        tiles::launch_unchecked::<R>(
            a.client(),
            CubeCount::new_2d(columns.div_ceil(tile) as u32, rows.div_ceil(tile) as u32),
            CubeDim::new_1d(plan.units() as u32),
            lanes,
            a.array(),
            b.array(),
            c.array(),
            d.array(),
            bias.as_ref().unwrap_or(a).array(),
            out.array(),
            SizesLaunch::new(rows, columns, depth, second_depth, scale, bias.is_some().into()),
            plan,
            if has_cores { short } else { float },
        );
    }
    out
}

#[derive(CubeLaunch, CubeType)]
struct Sizes {
    rows: usize,
    columns: usize,
    depth: usize,
    second_depth: usize,
    scale: f32,
    has_bias: u32,
}

#[cube(launch_unchecked)]
fn tiles<S: Float, N: Size>(
    left: &Array<Vector<f32, N>>,
    right: &Array<Vector<f32, N>>,
    second_left: &Array<Vector<f32, N>>,
    second_right: &Array<Vector<f32, N>>,
    bias: &Array<f32>,
    out: &mut Array<f32>,
    sizes: &Sizes,
    #[comptime] plan: Plan,
    #[define(S)] _staged: StorageType,
) {
    let (tile, depth) = (comptime!(plan.tile), comptime!(plan.depth));
    let (row, column) = (CUBE_POS_Y as usize * tile, CUBE_POS_X as usize * tile);
    let mut slab_a = SharedMemory::<Vector<S, N>>::new_aligned(
        comptime!(plan.slab(0)[0] * plan.pitch(0) / plan.lanes),
        32usize,
    );
    let mut slab_b = SharedMemory::<Vector<S, N>>::new_aligned(
        comptime!(plan.slab(1)[0] * plan.pitch(1) / plan.lanes),
        32usize,
    );
    let mut next_a = Array::<Vector<f32, N>>::new(comptime!(plan.share()));
    let mut next_b = Array::<Vector<f32, N>>::new(comptime!(plan.share()));
    let mut sums = Sums::new(plan);

    let first_slabs = sizes.depth.div_ceil(depth);
    let slabs = first_slabs + sizes.second_depth.div_ceil(depth);
    for slab in 0..slabs + 1 {
        if slab < first_slabs {
            fetch(left, &mut next_a, row, sizes.rows, slab, sizes.depth, 0usize, plan);
            fetch(right, &mut next_b, column, sizes.columns, slab, sizes.depth, 1usize, plan);
        } else if slab < slabs {
            let (slab, depth) = (slab - first_slabs, sizes.second_depth);
            fetch(second_left, &mut next_a, row, sizes.rows, slab, depth, 0usize, plan);
            fetch(second_right, &mut next_b, column, sizes.columns, slab, depth, 1usize, plan);
        }
        if slab > 0 {
            sums.add(&slab_a, &slab_b, plan);
        }
        sync_cube();
        stage(&next_a, &mut slab_a, 0usize, plan);
        stage(&next_b, &mut slab_b, 1usize, plan);
        sync_cube();
    }
    sums.write(row, column, bias, out, sizes, plan);
}

/// The line and the place in it of one of this unit's vectors of a slab.
#[cube]
fn place(own: usize, #[comptime] factor: usize, #[comptime] plan: Plan) -> (usize, usize) {
    let at = (own * comptime!(plan.units()) + UNIT_POS as usize) * comptime!(plan.lanes);
    (at / comptime!(plan.slab(factor)[1]), at % comptime!(plan.slab(factor)[1]))
}

/// Reads this unit's part of a slab, with zeros beyond the factor's edges.
#[cube]
fn fetch<N: Size>(
    values: &Array<Vector<f32, N>>,
    next: &mut Array<Vector<f32, N>>,
    first: usize,
    size: usize,
    slab: usize,
    depth: usize,
    #[comptime] factor: usize,
    #[comptime] plan: Plan,
) {
    let (along, deep) = (comptime!(plan.along[factor]), slab * comptime!(plan.depth));
    let (first_line, lines) = (if along { first } else { deep }, if along { size } else { depth });
    let (first_place, length) =
        (if along { deep } else { first }, if along { depth } else { size });
    #[unroll]
    for own in 0..comptime!(plan.share()) {
        let (line, at) = place(own, factor, plan);
        next[own] = Vector::new(0f32);
        if first_line + line < lines && first_place + at < length {
            next[own] =
                values[((first_line + line) * length + first_place + at) / comptime!(plan.lanes)];
        }
    }
}

#[cube]
fn stage<S: Float, N: Size>(
    next: &Array<Vector<f32, N>>,
    slab: &mut SharedMemory<Vector<S, N>>,
    #[comptime] factor: usize,
    #[comptime] plan: Plan,
) {
    #[unroll]
    for own in 0..comptime!(plan.share()) {
        let (line, at) = place(own, factor, plan);
        slab[(line * comptime!(plan.pitch(factor)) + at) / comptime!(plan.lanes)] =
            Vector::cast_from(next[own]);
    }
}

/// This unit's sums. On tensor cores a plane has two fragments' rows and half the tile's columns;
/// otherwise a unit has 4 × 4 numbers, spread evenly over the tile.
#[derive(CubeType)]
struct Sums {
    fragments: Sequence<cmma::Matrix<f32>>,
    numbers: Array<f32>,
}

#[cube]
impl Sums {
    fn new(#[comptime] plan: Plan) -> Self {
        let mut fragments = Sequence::new();
        let mut numbers = Array::<f32>::new(16usize);
        if comptime!(plan.has_cores) {
            #[unroll]
            for _ in 0..comptime!(plan.tile / SIDE) {
                fragments.push(cmma::Matrix::<f32>::from_value(
                    MatrixIdent::Accumulator,
                    SIDE,
                    SIDE,
                    DEEP,
                    MatrixLayout::Undefined,
                    0f32,
                ));
            }
        } else {
            #[unroll]
            for own in 0..16usize {
                numbers[own] = 0f32;
            }
        }
        Sums { fragments, numbers }
    }

    fn add<S: Float, N: Size>(
        &mut self,
        a: &SharedMemory<Vector<S, N>>,
        b: &SharedMemory<Vector<S, N>>,
        #[comptime] plan: Plan,
    ) {
        let (row, column) = corner(plan);
        if comptime!(plan.has_cores) {
            #[unroll]
            for term in 0..comptime!(plan.depth / DEEP) {
                let upper = fragment(a, row, term * DEEP, 0usize, plan);
                let lower = fragment(a, row + SIDE, term * DEEP, 0usize, plan);
                #[unroll]
                for own in 0..comptime!(plan.tile / 2 / SIDE) {
                    let right = fragment(b, column + own * SIDE, term * DEEP, 1usize, plan);
                    let (above, below) =
                        (self.fragments.index(2 * own), self.fragments.index(2 * own + 1));
                    cmma::execute::<S, S, f32, f32>(&upper, &right, above, above);
                    cmma::execute::<S, S, f32, f32>(&lower, &right, below, below);
                }
            }
        } else {
            let apart = comptime!(plan.tile / 4);
            for term in 0..comptime!(plan.depth) {
                let mut rights = Array::<f32>::new(4usize);
                #[unroll]
                for own in 0..4usize {
                    rights[own] =
                        f32::cast_from(b[within(column + own * apart, term, 1usize, plan)]);
                }
                #[unroll]
                for down in 0..4usize {
                    let left = f32::cast_from(a[within(row + down * apart, term, 0usize, plan)]);
                    #[unroll]
                    for own in 0..4usize {
                        self.numbers[4 * down + own] += left * rights[own];
                    }
                }
            }
        }
    }

    fn write(
        &self,
        first_row: usize,
        first_column: usize,
        bias: &Array<f32>,
        out: &mut Array<f32>,
        sizes: &Sizes,
        #[comptime] plan: Plan,
    ) {
        let (row, column) = corner(plan);
        let (row, column) = (first_row + row, first_column + column);
        if comptime!(plan.has_cores) {
            // Which unit holds which of a fragment's numbers is the device's secret.
            let mut spread = SharedMemory::<f32>::new_aligned(
                comptime!(plan.units() / PLANE * SIDE * SIDE),
                32usize,
            );
            let (start, lane) =
                (UNIT_POS as usize / PLANE * SIDE * SIDE, UNIT_POS as usize % PLANE);
            #[unroll]
            for own in 0..comptime!(plan.tile / SIDE) {
                let mut square = spread.slice_mut(start, start + SIDE * SIDE);
                cmma::store(
                    &mut square,
                    self.fragments.index(own),
                    SIDE as u32,
                    MatrixLayout::RowMajor,
                );
                sync_plane();
                #[unroll]
                for part in 0..SIDE * SIDE / PLANE {
                    let at = part * PLANE + lane;
                    let (down, across) = (own % 2 * SIDE + at / SIDE, own / 2 * SIDE + at % SIDE);
                    finish(square[at], row + down, column + across, bias, out, sizes);
                }
                sync_plane();
            }
        } else {
            let apart = comptime!(plan.tile / 4);
            #[unroll]
            for own in 0..16usize {
                finish(
                    self.numbers[own],
                    row + own / 4 * apart,
                    column + own % 4 * apart,
                    bias,
                    out,
                    sizes,
                );
            }
        }
    }
}

/// The first row and column in the tile of this unit's sums.
#[cube]
fn corner(#[comptime] plan: Plan) -> (usize, usize) {
    let (unit, plane) = (UNIT_POS as usize, UNIT_POS as usize / PLANE);
    let (has_cores, apart) = (comptime!(plan.has_cores), comptime!(plan.tile / 4));
    let row = if has_cores { plane / 2 * 2 * SIDE } else { unit / apart };
    let column = if has_cores { plane % 2 * 2 * apart } else { unit % apart };
    (row, column)
}

/// Where a term of a row's or a column's sum lies in a slab, in vectors.
#[cube]
fn within(line: usize, term: usize, #[comptime] factor: usize, #[comptime] plan: Plan) -> usize {
    (line * comptime!(plan.steps(factor)[0]) + term * comptime!(plan.steps(factor)[1]))
        / comptime!(plan.lanes)
}

#[cube]
fn fragment<S: Float, N: Size>(
    slab: &SharedMemory<Vector<S, N>>,
    line: usize,
    term: usize,
    #[comptime] factor: usize,
    #[comptime] plan: Plan,
) -> cmma::Matrix<S> {
    let which = comptime!([MatrixIdent::A, MatrixIdent::B][factor]);
    let first = within(line, term, factor, plan);
    #[allow(unsafe_code)]
    // SAFETY: it is loaded on the next line.
    let fragment = unsafe {
        cmma::Matrix::<S>::uninitialized(which, SIDE, SIDE, DEEP, comptime!(plan.layout(factor)))
    };
    cmma::load(&fragment, &slab.slice(first, slab.len()), comptime!(plan.pitch(factor) as u32));
    fragment
}

#[cube]
fn finish(
    sum: f32,
    row: usize,
    column: usize,
    bias: &Array<f32>,
    out: &mut Array<f32>,
    sizes: &Sizes,
) {
    if row < sizes.rows && column < sizes.columns {
        let mut value = sum * sizes.scale;
        if sizes.has_bias != 0 {
            value += bias[column];
        }
        out[row * sizes.columns + column] = value;
    }
}

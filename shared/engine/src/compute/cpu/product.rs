//! Large products: rows are divided among the threads, and multiplied as floats or as integers.

use std::ops::Range;
use std::sync::OnceLock;

use burn::backend::flex::FlexTensor;
use rayon::prelude::*;

use super::block::{self, Block};
use super::integer::Packed;
use super::tiles::{RUN, Tiles};
use super::{Cpu, M, contiguous, view};
use crate::compute::Matrix;
use crate::compute::kernels::Product;

/// Rows that a thread takes at a time. Their integers stay in the cache while the weights go by.
const ROWS: usize = 48;

/// A right factor as integers, once it has been needed so.
#[derive(Debug, Default)]
pub struct Packing(OnceLock<Packed>);

pub fn multiply(Product { factors, scale, second, bias, packing, .. }: Product<Cpu>) -> Matrix {
    let flex = |factor: M| factor.into_primitive().tensor();
    let (factors, second) = (factors.map(flex), second.map(|pair| pair.map(flex)));
    let [left, right] = factors.each_ref().map(strided);
    let second = second.as_ref().map(|pair| pair.each_ref().map(strided));
    let ([rows, _], [_, columns]) = (left.shape, right.shape);

    // A sum shorter than one run of integers is done sooner in floats.
    let packing = packing.filter(|_| right.shape[0] >= RUN);
    let packed = packing.zip(Tiles::available().next()).map(|(Packing(packed), tiles)| {
        // Packed outside the lock: a thread that waits for its helpers may take up other work
        // meanwhile, and that work may want this very weight.
        packed.get().unwrap_or_else(|| {
            let new = Packed::new(right, tiles);
            packed.get_or_init(|| new)
        })
    });
    let bias = bias.map_or_else(|| vec![0.0; columns], |x| view(&contiguous(x)).values.into());
    let values = from_rows(&bias, rows, |rows, out| {
        match packed {
            Some(packed) => packed.multiply(out, left.rows(rows.clone()), scale),
            None => block::multiply(out, columns, left.rows(rows.clone()), right, scale),
        }
        if let Some([left, right]) = second {
            block::multiply(out, columns, left.rows(rows), right, scale);
        }
    });
    Matrix { columns, values }
}

/// `rows` copies of `first`, which `work` changes a few at a time, while they are still in the cache.
#[allow(unsafe_code)]
fn from_rows(
    first: &[f32],
    rows: usize,
    work: impl Fn(Range<usize>, &mut [f32]) + Sync,
) -> Vec<f32> {
    let (count, mut values) = (rows * first.len(), Vec::with_capacity(rows * first.len()));
    let parts = values.spare_capacity_mut()[..count].par_chunks_mut(ROWS * first.len());
    parts.enumerate().for_each(|(number, part)| {
        part.chunks_mut(first.len()).for_each(|row| _ = row.write_copy_of_slice(first));
        // SAFETY: the line above wrote all of it.
        work(number * ROWS..rows.min((number + 1) * ROWS), unsafe { part.assume_init_mut() });
    });
    // SAFETY: the parts cover these values.
    unsafe { values.set_len(count) };
    values
}

fn strided(tensor: &FlexTensor) -> Block<'_> {
    let layout = tensor.layout();
    let strides = [0, 1].map(|axis| layout.strides()[axis].try_into().expect("none is flipped"));
    let values = &tensor.storage()[layout.start_offset()..];
    Block { values, shape: layout.shape().dims(), strides }
}

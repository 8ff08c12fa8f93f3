//! Attention, a text to a thread and a head at a time.

use std::ops::Range;

use rayon::prelude::*;

use super::block::{Block, multiply};
use super::loops::{exp, sum_of, vectorized};
use crate::compute::matrix::View;
use crate::compute::{Attention, Matrix};

pub fn weights(attention: &Attention, qkv: View) -> Matrix {
    let values = by_text(attention, 1, Attention::weights_of, |text, out| {
        let keys = attention.texts()[text].len();
        for head in heads(attention, qkv, text) {
            let scores = &mut out[head.weights.clone()];
            multiply(scores, keys, head.query, head.key.transposed(), head.scale);
            if attention.is_causal {
                let rows = scores.chunks_exact_mut(keys).enumerate();
                rows.for_each(|(query, row)| row[query + 1..].fill(f32::MIN));
            }
        }
        softmax(out, keys);
    });
    Matrix { columns: values.len(), values }
}

pub fn forward(attention: &Attention, qkv: View, weights: &[f32]) -> Matrix {
    let width = qkv.columns / 3;
    let values = by_text(attention, width, Attention::outputs_of, |text, out| {
        for head in heads(attention, qkv, text) {
            let weights = head.square(&weights[attention.weights_of(text)][head.weights.clone()]);
            multiply(&mut out[head.column..], width, weights, head.value, 1.0);
        }
    });
    Matrix { columns: width, values }
}

pub fn backward(
    attention: &Attention,
    qkv: View,
    weights: &[f32],
    factors: Option<&[f32]>,
    gradient: View,
) -> Matrix {
    let (width, rows) = (qkv.columns / 3, |all: &Attention, text: usize| all.texts()[text].clone());
    let values = by_text(attention, qkv.columns, rows, |text, out| {
        let gradient = &gradient.values[attention.outputs_of(text).start * width..];
        for head in heads(attention, qkv, text) {
            let weights = &weights[attention.weights_of(text)][head.weights.clone()];
            let factors = factors.map(|all| &all[attention.weights_of(text)][head.weights.clone()]);
            let of_output = Block::new(&gradient[head.column..], head.query.shape, width);
            head.differentiate(weights, factors, of_output, &mut out[head.column..], width);
        }
    });
    Matrix { columns: qkv.columns, values }
}

/// Has `work` add to each text's rows of a new matrix of zeros.
fn by_text(
    attention: &Attention,
    columns: usize,
    rows: impl Fn(&Attention, usize) -> Range<usize>,
    work: impl Fn(usize, &mut [f32]) + Sync,
) -> Vec<f32> {
    let sizes = (0..attention.texts().len()).map(|text| rows(attention, text).len() * columns);
    let mut values = vec![0.0; sizes.clone().sum()];
    let mut rest = &mut values[..];
    let parts: Vec<_> = sizes.filter_map(|size| rest.split_off_mut(..size)).collect();
    parts.into_par_iter().enumerate().for_each(|(text, out)| work(text, out));
    values
}

fn heads<'a>(attention: &Attention, qkv: View<'a>, text: usize) -> impl Iterator<Item = Head<'a>> {
    let (rows, queries) = (attention.texts()[text].clone(), attention.outputs_of(text).len());
    let (width, keys) = (qkv.columns / 3, rows.len());
    let (head_width, rows) = (width / attention.heads(), &qkv.values[rows.start * qkv.columns..]);
    (0..attention.heads()).map(move |head| {
        let column = head * head_width;
        let part = |part: usize, count| {
            Block::new(&rows[part * width + column..], [count, head_width], qkv.columns)
        };
        Head {
            column,
            weights: head * queries * keys..(head + 1) * queries * keys,
            scale: (head_width as f32).sqrt().recip(),
            query: part(0, queries),
            key: part(1, keys),
            value: part(2, keys),
        }
    })
}

struct Head<'a> {
    /// Where the head begins in a row.
    column: usize,
    /// Its part of the text's weights.
    weights: Range<usize>,
    scale: f32,
    query: Block<'a>,
    key: Block<'a>,
    value: Block<'a>,
}

impl Head<'_> {
    fn square<'a>(&self, values: &'a [f32]) -> Block<'a> {
        Block::new(values, [self.query.shape[0], self.key.shape[0]], self.key.shape[0])
    }

    /// Adds the gradients of the query, the key and the value `width` apart in `out`'s rows.
    fn differentiate(
        &self,
        weights: &[f32],
        factors: Option<&[f32]>,
        of_output: Block,
        out: &mut [f32],
        width: usize,
    ) {
        let (keys, stride) = (self.key.shape[0], 3 * width);
        let mut of_scores = vec![0.0; weights.len()];
        multiply(&mut of_scores, keys, of_output, self.value.transposed(), 1.0);
        let kept = factors.map(|factors| {
            of_scores.iter_mut().zip(factors).for_each(|(gradient, factor)| *gradient *= factor);
            Vec::from_iter(weights.iter().zip(factors).map(|(weight, factor)| weight * factor))
        });
        for (row, weights) in of_scores.chunks_exact_mut(keys).zip(weights.chunks_exact(keys)) {
            let mean = sum_of(row, weights, |gradient, weight| gradient * weight);
            for (gradient, weight) in row.iter_mut().zip(weights) {
                *gradient = weight * (*gradient - mean);
            }
        }
        let (weights, of_scores) =
            (self.square(kept.as_deref().unwrap_or(weights)), self.square(&of_scores));
        multiply(out, stride, of_scores, self.key, self.scale);
        multiply(&mut out[width..], stride, of_scores.transposed(), self.query, self.scale);
        multiply(&mut out[2 * width..], stride, weights.transposed(), of_output, 1.0);
    }
}

vectorized! {
    fn softmax(rows: &mut [f32], width: usize) {
        for row in rows.chunks_exact_mut(width) {
            let most = row.iter().fold(f32::MIN, |most, &x| if x > most { x } else { most });
            row.iter_mut().for_each(|x| *x -= most);
        }
        rows.iter_mut().for_each(|x| *x = exp(*x));
        for row in rows.chunks_exact_mut(width) {
            let factor = sum_of(row, row, |x, _| x).recip();
            row.iter_mut().for_each(|x| *x *= factor);
        }
    }
}

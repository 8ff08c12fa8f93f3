//! Multi-head attention over texts that lie end to end in one matrix, with no padding.
//!
//! The input is `[tokens, 3 · width]`: each token's query, key and value side by side.

use std::ops::Range;
use std::sync::Arc;

use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, activation};
use rayon::prelude::*;

use super::block::{Block, multiply};
use super::loops::{exp, sum_of, vectorized};
use super::{Matrix, Operation, View, indices};

/// Which tokens' outputs are wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Queries {
    All,
    /// Only each text's first token, which is all that a classifier reads of its last layer.
    First,
}

#[derive(Clone, Debug)]
pub struct Attention {
    /// The rows of each text.
    texts: Arc<[Range<usize>]>,
    heads: usize,
    queries: Queries,
}

impl Attention {
    pub fn new(lengths: impl Iterator<Item = usize>, heads: usize) -> Self {
        let texts = lengths.scan(0, |end, length| {
            *end += length;
            Some(*end - length..*end)
        });
        Self { texts: texts.collect(), heads, queries: Queries::All }
    }

    pub fn of(&self, queries: Queries) -> Self {
        Self { queries, ..self.clone() }
    }

    pub fn texts(&self) -> &[Range<usize>] {
        &self.texts
    }

    /// The rows of `hidden` that belong to the wanted tokens.
    pub fn wanted_rows<B: Backend>(&self, hidden: Tensor<B, 2>) -> Tensor<B, 2> {
        match self.queries {
            Queries::All => hidden,
            Queries::First => {
                let first = indices(self.texts.iter().map(|text| text.start), &hidden.device());
                hidden.select(0, first)
            }
        }
    }

    /// The attention weights `[texts, heads, longest, longest]` and the values they mix
    /// `[texts, heads, longest, head width]`.
    pub fn weights_and_values<B: Backend>(&self, qkv: Tensor<B, 2>) -> [Tensor<B, 4>; 2] {
        let (device, texts, longest) = (qkv.device(), self.texts.len(), self.longest());
        let head_width = qkv.dims()[1] / 3 / self.heads;
        // Padding repeats a text's last row, and is masked.
        let rows = self
            .texts
            .iter()
            .flat_map(|text| (text.start..text.start + longest).map(|row| row.min(text.end - 1)));
        let padded = qkv.select(0, indices(rows, &device));
        let padded = padded.reshape([texts, longest, 3 * self.heads, head_width]).swap_dims(1, 2);
        let [query, key, value] =
            [0, 1, 2].map(|part| padded.clone().narrow(1, part * self.heads, self.heads));
        let mask = Matrix::from_fn([texts, longest], |text, token| {
            if token < self.texts[text].len() { 0.0 } else { -1e9 }
        });
        let scores = query.matmul(key.transpose()) / (head_width as f32).sqrt()
            + mask.upload(&device).reshape([texts, 1, 1, longest]);
        [activation::softmax(scores, 3), value]
    }

    fn longest(&self) -> usize {
        self.texts.iter().map(Range::len).max().unwrap_or(0)
    }

    fn query_count(&self, text: &Range<usize>) -> usize {
        if self.queries == Queries::All { text.len() } else { 1 }
    }

    /// Each head of one text.
    fn heads<'a>(&self, qkv: View<'a>, text: &Range<usize>) -> impl Iterator<Item = Head<'a>> {
        let (width, queries, keys) = (qkv.columns / 3, self.query_count(text), text.len());
        let (head_width, rows) = (width / self.heads, &qkv.values[text.start * qkv.columns..]);
        (0..width).step_by(head_width).map(move |column| {
            let part = |part: usize, count| {
                Block::new(&rows[part * width + column..], [count, head_width], qkv.columns)
            };
            let scale = (head_width as f32).sqrt().recip();
            Head {
                column,
                scale,
                query: part(0, queries),
                key: part(1, keys),
                value: part(2, keys),
            }
        })
    }
}

impl Operation<1> for Attention {
    fn compose<B: Backend>(&self, [qkv]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        let (device, width, longest) = (qkv.device(), qkv.dims()[1] / 3, self.longest());
        let [weights, value] = self.weights_and_values(qkv);
        let padded = weights.matmul(value).swap_dims(1, 2);
        let rows =
            self.texts.iter().enumerate().flat_map(|(number, text)| {
                number * longest..number * longest + self.query_count(text)
            });
        padded.reshape([self.texts.len() * longest, width]).select(0, indices(rows, &device))
    }

    fn forward(&self, [qkv]: [View; 1]) -> Matrix {
        let width = qkv.columns / 3;
        let outputs: Vec<Vec<f32>> = (self.texts.par_iter())
            .map(|text| {
                let mut out = vec![0.0; self.query_count(text) * width];
                for head in self.heads(qkv, text) {
                    let weights = head.weights();
                    multiply(
                        &mut out[head.column..],
                        width,
                        head.square(&weights),
                        head.value,
                        1.0,
                    );
                }
                out
            })
            .collect();
        Matrix { columns: width, values: outputs.concat() }
    }

    fn backward(&self, [qkv]: [View; 1], gradient: View) -> [Matrix; 1] {
        let (width, stride) = (qkv.columns / 3, qkv.columns);
        let outputs: Vec<Vec<f32>> = (self.texts.par_iter().enumerate())
            .map(|(number, text)| {
                let mut out = vec![0.0; text.len() * stride];
                let first = if self.queries == Queries::All { text.start } else { number };
                for head in self.heads(qkv, text) {
                    let values = &gradient.values[first * width + head.column..];
                    let of_output = Block::new(values, head.query.shape, width);
                    head.differentiate(of_output, &mut out[head.column..], width);
                }
                out
            })
            .collect();
        [Matrix { columns: stride, values: outputs.concat() }]
    }
}

struct Head<'a> {
    /// Where the head begins in a row.
    column: usize,
    scale: f32,
    query: Block<'a>,
    key: Block<'a>,
    value: Block<'a>,
}

impl Head<'_> {
    /// softmax(QKᵀ / √d), `[queries, keys]`.
    fn weights(&self) -> Vec<f32> {
        let keys = self.key.shape[0];
        let mut weights = vec![0.0; self.query.shape[0] * keys];
        multiply(&mut weights, keys, self.query, self.key.transposed(), self.scale);
        softmax(&mut weights, keys);
        weights
    }

    fn square<'a>(&self, values: &'a [f32]) -> Block<'a> {
        Block::new(values, [self.query.shape[0], self.key.shape[0]], self.key.shape[0])
    }

    /// Writes the gradients of the query, the key and the value `width` apart in `out`'s rows.
    fn differentiate(&self, of_output: Block, out: &mut [f32], width: usize) {
        let (keys, stride, weights) = (self.key.shape[0], 3 * width, self.weights());
        let mut of_scores = vec![0.0; weights.len()];
        multiply(&mut of_scores, keys, of_output, self.value.transposed(), 1.0);
        for (row, weights) in of_scores.chunks_exact_mut(keys).zip(weights.chunks_exact(keys)) {
            let mean = sum_of(row, weights, |gradient, weight| gradient * weight);
            for (gradient, weight) in row.iter_mut().zip(weights) {
                *gradient = weight * (*gradient - mean);
            }
        }
        let (weights, of_scores) = (self.square(&weights), self.square(&of_scores));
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

//! Multi-head attention over texts that lie end to end in one matrix, with no padding.
//!
//! The input is `[tokens, 3 · width]`: each token's query, key and value side by side.

use std::ops::Range;
use std::sync::Arc;

use burn::tensor::Tensor;

use super::engine::Saved;
use super::{Engine, Gather, Kernels, Mask, Operation};

/// Which tokens attend, and so have an output.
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
    /// Each text's part of the attention weights.
    weights: Arc<[Range<usize>]>,
    heads: usize,
    queries: Queries,
    pub(super) is_causal: bool,
    /// Dropout on the weights.
    mask: Option<Mask>,
}

impl Attention {
    pub fn new(lengths: impl Iterator<Item = usize>, heads: usize) -> Self {
        let (texts, weights) = (end_to_end(lengths), Arc::default());
        let queries = Queries::All;
        Self { texts, weights, heads, queries, is_causal: false, mask: None }.of(queries)
    }

    pub fn of(&self, queries: Queries) -> Self {
        let mut new = Self { queries, ..self.clone() };
        let size = |text| self.heads * new.outputs_of(text).len() * self.texts[text].len();
        new.weights = end_to_end((0..self.texts.len()).map(size));
        new
    }

    /// No token attends to a later one.
    pub fn causal(self) -> Self {
        Self { is_causal: true, ..self }
    }

    pub fn dropping(self, mask: Option<Mask>) -> Self {
        Self { mask, ..self }
    }

    pub fn texts(&self) -> &[Range<usize>] {
        &self.texts
    }

    pub fn heads(&self) -> usize {
        self.heads
    }

    pub fn queries(&self) -> Queries {
        self.queries
    }

    /// The rows of `hidden` that belong to the queries.
    pub fn query_rows<B: Engine>(&self, hidden: Tensor<B, 2>) -> Tensor<B, 2> {
        match self.queries {
            Queries::All => hidden,
            Queries::First => {
                B::apply(&Gather::select(self.texts.iter().map(|t| t.start)), [hidden])
            }
        }
    }

    /// Where a text's weights lie, as `[heads, queries, keys]`.
    pub fn weights_of(&self, text: usize) -> Range<usize> {
        self.weights[text].clone()
    }

    /// A text's rows in the output.
    pub(super) fn outputs_of(&self, text: usize) -> Range<usize> {
        if self.queries == Queries::All { self.texts[text].clone() } else { text..text + 1 }
    }
}

fn end_to_end(sizes: impl Iterator<Item = usize>) -> Arc<[Range<usize>]> {
    let ranges = sizes.scan(0, |end, size| {
        *end += size;
        Some(*end - size..*end)
    });
    ranges.collect()
}

impl Operation<1> for Attention {
    fn forward<B: Kernels>(
        &self,
        [qkv]: [Tensor<B, 2>; 1],
    ) -> (Tensor<B, 2>, Option<Tensor<B, 2>>) {
        let weights = B::attention_softmax(self, qkv.clone());
        let kept = self.mask.into_iter().fold(weights.clone(), |all, mask| B::masked(mask, all));
        (B::attend(self, qkv, kept), Some(weights))
    }

    fn backward<B: Kernels>(
        &self,
        Saved { inputs: [qkv], interim: weights }: Saved<B, 1>,
        gradient: Tensor<B, 2>,
        _: [bool; 1],
    ) -> [Option<Tensor<B, 2>>; 1] {
        [weights.map(|weights| {
            let factors = self.mask.map(|mask| B::masked(mask, weights.ones_like()));
            B::attention_gradient(self, qkv, weights, factors, gradient)
        })]
    }
}

//! Attention weights, collected during a pass and read back for people to look at.

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::compute::{Attention, Engine, Matrix};
use crate::text::TokenIndex;

/// One text's attention in every layer and head.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttentionMaps {
    pub layers: usize,
    pub heads: usize,
    pub tokens: usize,
    /// `[layers, heads, from, to]`.
    pub weights: Vec<f32>,
}

impl AttentionMaps {
    /// How much `from` attends to each token. The row sums to 1.
    pub fn row(&self, layer: usize, head: usize, from: TokenIndex) -> &[f32] {
        let row = (layer * self.heads + head) * self.tokens + from.0;
        &self.weights[row * self.tokens..][..self.tokens]
    }
}

#[derive(Default)]
pub struct Trace<B: Engine> {
    lengths: Vec<usize>,
    /// `[texts, heads, longest, longest]` for each layer.
    layers: Vec<Tensor<B, 4>>,
}

impl<B: Engine> Trace<B> {
    pub fn record(&mut self, attention: &Attention, qkv: Tensor<B, 2>) {
        self.lengths = attention.texts().iter().map(|text| text.len()).collect();
        let [weights, _] = attention.weights_and_values(qkv);
        self.layers.push(weights);
    }

    /// Each text's maps, without the padding.
    pub async fn download(self) -> Result<Vec<AttentionMaps>> {
        let (layers, [texts, heads, longest, _]) = (self.layers.len(), self.layers[0].dims());
        let all = Tensor::cat(self.layers, 1).reshape([texts, layers * heads * longest * longest]);
        let all = Matrix::download(all).await?;
        let maps = std::iter::zip(all.rows(), self.lengths).map(|(padded, tokens)| {
            let squares = padded.chunks(longest * longest);
            let rows = squares.flat_map(|square| square.chunks(longest).take(tokens));
            let weights = rows.flat_map(|row| &row[..tokens]).copied().collect();
            AttentionMaps { layers, heads, tokens, weights }
        });
        Ok(maps.collect())
    }
}

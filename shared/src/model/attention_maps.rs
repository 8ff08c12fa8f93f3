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
    attention: Option<Attention>,
    layers: Vec<Tensor<B, 2>>,
}

impl<B: Engine> Trace<B> {
    pub fn record(&mut self, attention: &Attention, qkv: Tensor<B, 2>) {
        self.layers.push(B::attention_weights(self.attention.insert(attention.clone()), qkv));
    }

    /// Each text's maps.
    pub async fn download(self) -> Result<Vec<AttentionMaps>> {
        let Some(attention) = self.attention else { return Ok(vec![]) };
        let mut layers = Vec::new();
        for layer in self.layers {
            layers.push(Matrix::download(layer).await?);
        }
        let maps = attention.texts().iter().enumerate().map(|(text, rows)| AttentionMaps {
            layers: layers.len(),
            heads: attention.heads(),
            tokens: rows.len(),
            weights: Vec::from_iter(
                layers.iter().map(|all| &all.values[attention.weights_of(text)]),
            )
            .concat(),
        });
        Ok(maps.collect())
    }
}

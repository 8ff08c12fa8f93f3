//! What a model gives for a text, once it is read back from the device.

use serde::{Deserialize, Serialize};

use crate::text::TokenIndex;

/// One number for each label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logits(pub Vec<f32>);

impl Logits {
    pub fn label(&self) -> usize {
        (0..self.0.len()).min_by(|&a, &b| self.0[b].total_cmp(&self.0[a])).unwrap_or(0)
    }

    /// How far `label` leads the best of the others; negative where it trails.
    pub fn margin(&self, label: usize) -> f32 {
        let others = self.0.iter().enumerate().filter(|(other, _)| *other != label);
        self.0[label] - others.map(|(_, &logit)| logit).fold(f32::MIN, f32::max)
    }

    pub fn probabilities(&self) -> Vec<f32> {
        let most = self.0.iter().copied().fold(f32::MIN, f32::max);
        let powers = self.0.iter().map(|logit| (logit - most).exp());
        let sum: f32 = powers.clone().sum();
        powers.map(|power| power / sum).collect()
    }
}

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

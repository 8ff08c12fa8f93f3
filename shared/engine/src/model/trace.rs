//! Attention weights, collected during a pass and read back for people to look at.

use burn::tensor::Tensor;
use records::Result;
use records::outputs::AttentionMaps;

use crate::compute::{Attention, Engine, Matrix};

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

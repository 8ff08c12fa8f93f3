//! The encoder of BERT and DistilBERT, which differ only in their weights' names and their heads.

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};

use super::attention_maps::Trace;
use super::layers::{Activation, Dropout, Layer, Norm};
use super::weights::Tensors;
use crate::Result;
use crate::compute::{Attention, Engine, Queries, indices};
use crate::text::Tokenizer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    Bert,
    DistilBert,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EncoderConfig {
    pub architecture: Architecture,
    pub layers: usize,
    pub heads: usize,
    pub width: usize,
    /// The most tokens that it has position embeddings for.
    pub positions: usize,
    pub epsilon: f32,
}

impl EncoderConfig {
    /// The limits are twice BERT-large's, and keep attention maps to a size that fits in memory.
    pub fn is_possible(layers: usize, heads: usize, width: usize) -> bool {
        (1..=48).contains(&layers)
            && (1..=32).contains(&heads)
            && width > 0
            && width.is_multiple_of(heads)
    }
}

pub struct Encoder<B: Engine> {
    words: Tensor<B, 2>,
    positions: Tensor<B, 2>,
    norm: Norm<B>,
    layers: Vec<Layer<B>>,
    heads: usize,
}

impl<B: Engine> Encoder<B> {
    pub fn load(weights: &Tensors<B>, config: &EncoderConfig) -> Result<Self> {
        let EncoderConfig { width, epsilon, .. } = *config;
        let layer = |number| Layer::load(weights, &format!("layer.{number}"), width, epsilon);
        Ok(Self {
            words: weights.get("embeddings.words", [None, Some(width)])?,
            positions: weights
                .get("embeddings.positions", [Some(config.positions), Some(width)])?,
            norm: Norm::load(weights, "embeddings.norm", width, epsilon)?,
            layers: (0..config.layers).map(layer).collect::<Result<_>>()?,
            heads: config.heads,
        })
    }

    /// Refuses a tokenizer that can give an id with no embedding.
    pub fn fits(&self, tokenizer: &Tokenizer) -> Result<()> {
        tokenizer.fits(self.words.dims()[0])
    }

    /// The last layer's output for the wanted tokens, `[tokens or texts, width]`. The texts lie end
    /// to end in one matrix, so each linear layer is one product and none is spent on padding.
    pub fn forward(
        &self,
        texts: &[Vec<u32>],
        wanted: Queries,
        mut trace: Option<&mut Trace<B>>,
    ) -> Tensor<B, 2> {
        let device = self.words.device();
        let words = indices(texts.iter().flatten().map(|&id| id as usize), &device);
        let positions = indices(texts.iter().flat_map(|text| 0..text.len()), &device);
        let embedded =
            self.words.clone().select(0, words) + self.positions.clone().select(0, positions);
        let mut hidden = self.norm.forward(embedded);

        let attention = Attention::new(texts.iter().map(Vec::len), self.heads);
        let dropout = &mut Dropout::off();
        for (number, layer) in self.layers.iter().enumerate() {
            let qkv = layer.attention.qkv.forward(hidden.clone());
            if let Some(trace) = &mut trace {
                trace.record(&attention, qkv.clone());
            }
            let queries = if number + 1 == self.layers.len() { wanted } else { Queries::All };
            hidden = layer.attention.forward(hidden, qkv, &attention.of(queries), dropout);
            hidden = layer.feed_forward.forward(hidden, Activation::Gelu, dropout);
        }
        hidden
    }
}

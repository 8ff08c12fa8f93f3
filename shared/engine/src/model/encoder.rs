//! The encoder of every architecture. They differ only in how they store weights, and in their heads.

use burn::tensor::Tensor;
use records::Result;
use records::encoder::EncoderConfig;

use super::dropout::{Dropping, EncoderDropout, Place};
use super::input::Input;
use super::layers::{Layer, Norm};
use super::trace::Trace;
use super::weights::Tensors;
use crate::compute::{Activation, Attention, Engine, Gather, Queries};
use crate::text::Tokenizer;

/// The name of the table with a row for each token of the vocabulary.
pub const WORD_EMBEDDINGS: &str = "embeddings.words";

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
            words: weights.get(WORD_EMBEDDINGS, [None, Some(width)])?,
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

    /// The last layer's output for `last_queries`, `[tokens or texts, width]`. The texts lie end
    /// to end in one matrix, so each linear layer is one product and none is spent on padding.
    pub fn forward(
        &self,
        texts: &[impl Input],
        last_queries: Queries,
        trace: Option<&mut Trace<B>>,
    ) -> Tensor<B, 2> {
        self.up_to(self.layers.len(), texts, last_queries, trace, &mut EncoderDropout::default())
    }

    /// The same for the lowest `layers` layers.
    pub(super) fn up_to<I: Input>(
        &self,
        layers: usize,
        texts: &[I],
        last_queries: Queries,
        mut trace: Option<&mut Trace<B>>,
        dropout: &mut EncoderDropout,
    ) -> Tensor<B, 2> {
        let (layers_done, mut hidden) = I::enter(texts, self);
        let attention = Attention::new(texts.iter().map(I::tokens), self.heads);
        if layers_done == 0 {
            hidden = dropout.at(Place::Embeddings, hidden);
        }
        for (number, layer) in self.layers.iter().enumerate().take(layers).skip(layers_done) {
            let qkv = layer.attention.qkv.forward(hidden.clone());
            if let Some(trace) = &mut trace {
                trace.record(&attention, qkv.clone());
            }
            let queries = if number + 1 == layers { last_queries } else { Queries::All };
            let attention = attention.of(queries).dropping(dropout.next_mask());
            hidden = layer.attention.forward(hidden, qkv, &attention, dropout);
            hidden = layer.feed_forward.forward(hidden, queries, Activation::Gelu, dropout);
        }
        hidden
    }

    pub(super) fn embed(&self, texts: &[Vec<u32>]) -> Tensor<B, 2> {
        let words = Gather::select(texts.iter().flatten().map(|&id| id as usize));
        let positions = Gather::select(texts.iter().flat_map(|text| 0..text.len()));
        self.norm.of_sum(
            B::apply(&words, [self.words.clone()]),
            B::apply(&positions, [self.positions.clone()]),
        )
    }

    pub(super) fn device(&self) -> B::Device {
        self.words.device()
    }
}

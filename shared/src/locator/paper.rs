//! The body of the paper's own Locator: a small encoder and decoder over whole words, from scratch.

use std::collections::BTreeSet;
use std::sync::Arc;

use burn::tensor::Tensor;
use engine::compute::{Activation, Attention, Engine, Gather, Matrix, Queries};
use engine::model::layers::{AttentionBlock, Layer};
use engine::model::{Dropout, Tensors, Trace, Weights};
use engine::text::Sentence;
use records::{Result, Seed};

use crate::attack::SourceMask;

pub const WIDTH: usize = 200;
const FEED_FORWARD: usize = 256;
const LAYERS: usize = 2;
const HEADS: usize = 2;
const EPSILON: f32 = 1e-5;

/// The words that have an embedding, sorted and in lower case. All others share row 0.
#[derive(Clone, Debug)]
pub struct Vocabulary(Arc<[String]>);

impl Vocabulary {
    pub fn of<'a>(sentences: impl Iterator<Item = &'a Sentence>) -> Self {
        let words = sentences.flat_map(|s| s.words_read().map(|word| s.word(word).to_lowercase()));
        Self(BTreeSet::from_iter(words).into_iter().collect())
    }

    /// Reads what `to_lines` wrote.
    pub fn from_lines(lines: &[u8]) -> Self {
        Self(String::from_utf8_lossy(lines).lines().map(String::from).collect())
    }

    pub fn to_lines(&self) -> Vec<u8> {
        self.0.join("\n").into_bytes()
    }

    /// Forgets the words that are not to be kept, and takes their rows out of a Locator's weights.
    /// They then share row 0, as all unknown words do. `None` if there is nothing to forget.
    pub fn retaining(&self, keep: impl Fn(&str) -> bool, weights: &mut Weights) -> Option<Self> {
        let kept = Self(self.0.iter().filter(|word| keep(word)).cloned().collect());
        let table = weights.0.get_mut("words").filter(|_| kept.0.len() < self.0.len())?;
        let is_kept = [true].into_iter().chain(self.0.iter().map(|word| keep(word)));
        let rows = table.rows().zip(is_kept).filter(|(_, is_kept)| *is_kept);
        table.values = rows.flat_map(|(row, _)| row).copied().collect();
        Some(kept)
    }

    fn row(&self, word: &str) -> usize {
        self.0.binary_search(&word.to_lowercase()).map_or(0, |found| found + 1)
    }
}

pub fn start(vocabulary: &Vocabulary, seed: Seed) -> Weights {
    let mut weights = Weights::default();
    weights.add_random("words", [vocabulary.0.len() + 1, WIDTH], 0.1, seed);
    for layer in 0..LAYERS {
        weights.add_layer(&format!("encoder.{layer}"), WIDTH, FEED_FORWARD, seed);
        weights.add_layer(&format!("decoder.{layer}"), WIDTH, FEED_FORWARD, seed);
        weights.add_attention(&format!("decoder.{layer}.cross"), WIDTH, seed);
    }
    weights
}

pub struct Seq2Seq<B: Engine> {
    vocabulary: Vocabulary,
    words: Tensor<B, 2>,
    encoder: Vec<Layer<B>>,
    decoder: Vec<(Layer<B>, AttentionBlock<B>)>,
}

impl<B: Engine> Seq2Seq<B> {
    pub fn load(weights: &Tensors<B>, vocabulary: Vocabulary) -> Result<Self> {
        let (mut encoder, mut decoder) = (Vec::new(), Vec::new());
        for layer in 0..LAYERS {
            encoder.push(Layer::load(weights, &format!("encoder.{layer}"), WIDTH, EPSILON)?);
            decoder.push((
                Layer::load(weights, &format!("decoder.{layer}"), WIDTH, EPSILON)?,
                AttentionBlock::load(weights, &format!("decoder.{layer}.cross"), WIDTH, EPSILON)?,
            ));
        }
        let words = weights.get("words", [Some(vocabulary.0.len() + 1), Some(WIDTH)])?;
        Ok(Self { vocabulary, words, encoder, decoder })
    }

    /// `[candidates, WIDTH]`. The decoder's input is the sentence too, so it labels all words at
    /// once. The trace holds the encoder's attention.
    pub fn forward(
        &self,
        sentences: &[&Sentence],
        dropout: &mut Dropout,
        mut trace: Option<&mut Trace<B>>,
    ) -> Tensor<B, 2> {
        let attention = Attention::new(sentences.iter().map(|s| s.words_read().count()), HEADS);
        let embedded = dropout.forward(self.embed(sentences));

        let mut memory = embedded.clone();
        for layer in &self.encoder {
            let qkv = layer.attention.qkv.forward(memory.clone());
            if let Some(trace) = &mut trace {
                trace.record(&attention, qkv.clone());
            }
            memory = layer.attention.forward(memory, qkv, &attention, dropout);
            memory = layer.feed_forward.forward(memory, Queries::All, Activation::Relu, dropout);
        }

        let mut hidden = embedded;
        for (layer, cross) in &self.decoder {
            let qkv = layer.attention.qkv.forward(hidden.clone());
            hidden = layer.attention.forward(hidden, qkv, &attention, dropout);
            let query = cross.qkv.forward(hidden.clone()).narrow(1, 0, WIDTH);
            let key_and_value = cross.qkv.forward(memory.clone()).narrow(1, WIDTH, 2 * WIDTH);
            let qkv = Tensor::cat(vec![query, key_and_value], 1);
            hidden = cross.forward(hidden, qkv, &attention, dropout);
            hidden = layer.feed_forward.forward(hidden, Queries::All, Activation::Relu, dropout);
        }

        let candidates = sentences.iter().zip(attention.texts()).flat_map(|(sentence, rows)| {
            sentence.candidates().into_iter().map(|word| rows.start + word.0)
        });
        B::apply(&Gather::select(candidates), [hidden])
    }

    /// Word embeddings plus the sines and cosines that tell their places.
    fn embed(&self, sentences: &[&Sentence]) -> Tensor<B, 2> {
        let (rows, places): (Vec<usize>, Vec<usize>) = (sentences.iter())
            .flat_map(|s| s.words_read().map(|word| (self.vocabulary.row(s.word(word)), word.0)))
            .unzip();
        let waves = Matrix::from_fn([places.len(), WIDTH], |word, column| {
            let wavelength = 10_000f32.powf((column - column % 2) as f32 / WIDTH as f32);
            let angle = places[word] as f32 / wavelength;
            if column % 2 == 0 { angle.sin() } else { angle.cos() }
        });
        let scaled = Gather::new(rows.into_iter().map(|row| [(row, (WIDTH as f32).sqrt())]));
        B::apply(&scaled, [self.words.clone()]) + waves.upload(&self.words.device())
    }
}

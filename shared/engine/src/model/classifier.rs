//! The text classifier, with the head that transformers gives each architecture.

use burn::tensor::Tensor;
use records::encoder::{Architecture, EncoderConfig};
use records::outputs::{AttentionMaps, Logits};
use records::{Error, Result, Seed};

use super::layers::Linear;
use super::passes::in_passes;
use super::trace::Trace;
use super::{Dropout, Encoder, EncoderDropout, Hidden, Input, Tensors, Weights};
use crate::compute::{Activation, Engine, Matrix, Queries};
use crate::text::Tokenizer;

pub struct Classifier<B: Engine> {
    encoder: Encoder<B>,
    /// BERT's pooler, DistilBERT's `pre_classifier`, or the `dense` layer of RoBERTa's head.
    pooler: Linear<B>,
    classifier: Linear<B>,
    weights: Tensors<B>,
    config: EncoderConfig,
}

impl Weights {
    /// The weights that a classifier on this pretrained encoder trains, before training.
    pub fn new_classifier(
        &self,
        config: &EncoderConfig,
        labels: usize,
        adapter_rank: Option<usize>,
        seed: Seed,
    ) -> Self {
        let mut own = self.to_train(|_| true, adapter_rank, seed);
        if !self.0.contains_key("pooler.weight") {
            own.add_linear("pooler", [config.width, config.width], seed);
        }
        own.add_linear("classifier", [config.width, labels], seed);
        own
    }
}

impl<B: Engine> Classifier<B> {
    pub fn load(weights: &Tensors<B>, config: &EncoderConfig) -> Result<Self> {
        let beyond = format!("layer.{}.attention.qkv.weight", config.layers);
        if weights.has(&beyond) {
            return Err(Error::Checkpoint(format!("it has more than {} layers", config.layers)));
        }
        Ok(Self {
            encoder: Encoder::load(weights, config)?,
            pooler: Linear::load(weights, "pooler", config.width, Some(config.width))?,
            classifier: Linear::load(weights, "classifier", config.width, None)?,
            weights: weights.clone(),
            config: *config,
        })
    }

    /// What it was loaded from.
    pub fn parts(&self) -> (&Tensors<B>, EncoderConfig) {
        (&self.weights, self.config)
    }

    /// This classifier, if it goes with that tokenizer and that many labels.
    pub fn fitting(self, tokenizer: &Tokenizer, labels: usize) -> Result<Self> {
        self.encoder.fits(tokenizer)?;
        let fits = self.classifier.outputs() == labels;
        fits.then_some(self).ok_or(Error::WrongShape("classifier.weight".into()))
    }

    /// Logits, `[texts, labels]`.
    pub fn forward(&self, texts: &[impl Input], dropout: &mut Dropout) -> Tensor<B, 2> {
        self.forward_dropping(texts, &mut EncoderDropout::default(), dropout)
    }

    pub(crate) fn forward_dropping(
        &self,
        texts: &[impl Input],
        in_encoder: &mut EncoderDropout,
        in_head: &mut Dropout,
    ) -> Tensor<B, 2> {
        let first_tokens =
            self.encoder.up_to(self.config.layers, texts, Queries::First, None, in_encoder);
        self.head(first_tokens, in_head)
    }

    fn head(&self, first_tokens: Tensor<B, 2>, dropout: &mut Dropout) -> Tensor<B, 2> {
        let activation = match self.config.architecture {
            Architecture::Bert | Architecture::Roberta | Architecture::XlmRoberta => {
                Activation::Tanh
            }
            Architecture::DistilBert => Activation::Relu,
        };
        let pooled = B::apply(&activation, [self.pooler.forward_for(Queries::First, first_tokens)]);
        self.classifier.forward_for(Queries::First, dropout.forward(pooled))
    }

    pub async fn logits(&self, texts: impl IntoIterator<Item = impl Input>) -> Result<Vec<Logits>> {
        let logits = in_passes(texts, |pass| self.forward(pass, &mut Dropout::off())).await?;
        Ok(logits.iter().flat_map(rows).map(Logits).collect())
    }

    /// What the head reads of each text: the last layer's output for its first token.
    pub async fn representations(
        &self,
        texts: impl IntoIterator<Item = impl Input>,
    ) -> Result<Vec<Vec<f32>>> {
        let firsts = in_passes(texts, |pass| self.encoder.forward(pass, Queries::First, None));
        Ok(firsts.await?.iter().flat_map(rows).collect())
    }

    /// Each text after the lowest `layers` layers, which must leave at least one above them.
    pub async fn lower(&self, layers: usize, texts: &[Vec<u32>]) -> Result<Vec<Hidden>> {
        let lower = |pass: &[Vec<u32>]| {
            self.encoder.up_to(layers, pass, Queries::All, None, &mut EncoderDropout::default())
        };
        let passes = in_passes(texts.iter().cloned(), lower).await?;
        let mut tokens = passes.iter().flat_map(Matrix::rows);
        let hidden = texts.iter().map(|text| {
            let values = Vec::from_iter(tokens.by_ref().take(text.len())).concat();
            Hidden { layers, rows: Matrix { columns: passes[0].columns, values } }
        });
        Ok(hidden.collect())
    }

    /// Logits and attention maps, in one pass.
    pub async fn inspect(&self, texts: &[Vec<u32>]) -> Result<(Vec<Logits>, Vec<AttentionMaps>)> {
        let mut trace = Trace::default();
        let first_tokens = self.encoder.forward(texts, Queries::First, Some(&mut trace));
        let logits = self.head(first_tokens, &mut Dropout::off());
        Ok((rows(&Matrix::download(logits).await?).map(Logits).collect(), trace.download().await?))
    }
}

fn rows(matrix: &Matrix) -> impl Iterator<Item = Vec<f32>> {
    matrix.rows().map(Vec::from)
}

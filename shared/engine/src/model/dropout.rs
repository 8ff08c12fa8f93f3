//! Dropout, and the places in a model where it acts. Its masks come from the run's seed.

use burn::tensor::Tensor;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use records::encoder::Architecture;

use crate::compute::{Engine, Mask, Matrix};

#[derive(Clone, Copy)]
pub enum Place {
    Embeddings,
    /// The output of an attention block, before its residual.
    Attended,
    /// The middle of a feed-forward block, and its output.
    Wide,
    Narrow,
}

pub trait Dropping {
    fn at<B: Engine>(&mut self, place: Place, x: Tensor<B, 2>) -> Tensor<B, 2>;
}

/// For a head or a small model: its masks are drawn on the host, and it acts at every place.
pub struct Dropout {
    drawing: Option<(f32, ChaCha8Rng)>,
    copies: usize,
}

impl Dropout {
    pub fn off() -> Self {
        Self { drawing: None, copies: 1 }
    }

    pub fn new(rate: f32, rng: ChaCha8Rng) -> Self {
        Self { drawing: Some((rate, rng)), copies: 1 }
    }

    /// For that many models' rows, one after another: each gets the mask that it would alone.
    pub(crate) fn repeated(self, copies: usize) -> Self {
        Self { copies, ..self }
    }

    pub fn forward<B: Engine>(&mut self, x: Tensor<B, 2>) -> Tensor<B, 2> {
        let Some((rate, rng)) = &mut self.drawing else { return x };
        let (kept, [rows, columns]) = ((1.0 - *rate).recip(), x.dims());
        let draw = |_, _| if rng.random::<f32>() < *rate { 0.0 } else { kept };
        let values =
            Matrix::from_fn([rows / self.copies, columns], draw).values.repeat(self.copies);
        let mask = Matrix { columns, values }.upload(&x.device());
        x * mask
    }
}

impl Dropping for Dropout {
    fn at<B: Engine>(&mut self, _: Place, x: Tensor<B, 2>) -> Tensor<B, 2> {
        self.forward(x)
    }
}

/// For a pretrained encoder, where transformers has it: on the embeddings, on the attention weights
/// and after each block. The default is none.
#[derive(Default)]
pub struct EncoderDropout(Option<(f32, Architecture, ChaCha8Rng)>);

impl EncoderDropout {
    /// At a rate of 0 it draws nothing from `rng`.
    pub fn new(rate: f32, architecture: Architecture, rng: &mut ChaCha8Rng) -> Self {
        Self((rate > 0.0).then(|| (rate, architecture, rand::SeedableRng::from_rng(rng))))
    }

    pub(super) fn next_mask(&mut self) -> Option<Mask> {
        self.0.as_mut().map(|(rate, _, rng)| Mask { rate: *rate, key: rng.random() })
    }
}

impl Dropping for EncoderDropout {
    fn at<B: Engine>(&mut self, place: Place, x: Tensor<B, 2>) -> Tensor<B, 2> {
        match (place, &self.0) {
            (Place::Wide, _) | (Place::Attended, Some((_, Architecture::DistilBert, _))) => x,
            _ => self.next_mask().into_iter().fold(x, |x, mask| B::apply(&mask, [x])),
        }
    }
}

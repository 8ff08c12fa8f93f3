//! What an encoder reads: a text's tokens, or what its lower layers made of them earlier.

use burn::tensor::Tensor;

use super::Encoder;
use crate::compute::{Engine, Matrix};
use crate::text::Sentence;

pub trait Input: Sized + Send + Sync {
    fn tokens(&self) -> usize;

    /// How many layers these texts have been through, and their rows, end to end.
    fn enter<B: Engine>(texts: &[Self], encoder: &Encoder<B>) -> (usize, Tensor<B, 2>);
}

/// One text after an encoder's lowest layers. While those stay frozen, it need not be made again.
#[derive(Clone, Debug)]
pub struct Hidden {
    pub(super) layers: usize,
    pub(super) rows: Matrix,
}

impl Input for Vec<u32> {
    fn tokens(&self) -> usize {
        self.len()
    }

    fn enter<B: Engine>(texts: &[Self], encoder: &Encoder<B>) -> (usize, Tensor<B, 2>) {
        (0, encoder.embed(texts))
    }
}

impl Input for &Sentence {
    fn tokens(&self) -> usize {
        self.length()
    }

    fn enter<B: Engine>(texts: &[Self], encoder: &Encoder<B>) -> (usize, Tensor<B, 2>) {
        (0, encoder.embed(&Vec::from_iter(texts.iter().map(|text| text.ids()))))
    }
}

impl Input for &Hidden {
    fn tokens(&self) -> usize {
        self.rows.shape()[0]
    }

    fn enter<B: Engine>(texts: &[Self], encoder: &Encoder<B>) -> (usize, Tensor<B, 2>) {
        let Hidden { layers, rows: Matrix { columns, .. } } = *texts[0];
        assert!(texts.iter().all(|text| text.layers == layers));
        let values = Vec::from_iter(texts.iter().map(|text| &text.rows.values[..])).concat();
        (layers, Matrix { columns, values }.upload(&encoder.device()))
    }
}

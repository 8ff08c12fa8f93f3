//! Cross entropy of a classifier, against one label or a distribution for each row.

use burn::tensor::Tensor;
use rand::rngs::ChaCha8Rng;
use records::Result;
use records::encoder::EncoderConfig;
use records::schedule::DropoutRates;

use super::Objective;
use crate::compute::{CrossEntropy, Engine, Matrix};
use crate::model::{Classifier, Dropout, EncoderDropout, Input, Tensors};
use crate::text::Sentence;

/// What to learn for a text: one label, or a probability for each.
pub trait Label {
    fn probability(&self, label: usize) -> f32;
}

impl Label for usize {
    fn probability(&self, label: usize) -> f32 {
        (*self == label).into()
    }
}

impl Label for Vec<f32> {
    fn probability(&self, label: usize) -> f32 {
        self[label]
    }
}

pub struct ClassifierLoss<'a, T = Sentence, L = usize> {
    pub config: EncoderConfig,
    pub dropout: DropoutRates,
    /// Each text with the label to learn for it.
    pub rows: Vec<(&'a T, L)>,
}

impl<'a, T, L: Label> Objective for ClassifierLoss<'a, T, L>
where
    &'a T: Input,
{
    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn loss<B: Engine>(
        &self,
        weights: &Tensors<B>,
        batch: &[usize],
        mut rng: ChaCha8Rng,
    ) -> Result<Tensor<B, 1>> {
        let texts: Vec<&T> = batch.iter().map(|&row| self.rows[row].0).collect();
        let model = Classifier::load(weights, &self.config)?;
        let in_encoder =
            &mut EncoderDropout::new(self.dropout.encoder, self.config.architecture, &mut rng);
        let logits =
            model.forward_dropping(&texts, in_encoder, &mut Dropout::new(self.dropout.head, rng));
        Ok(self.of_logits(logits, batch))
    }
}

impl<T, L: Label> ClassifierLoss<'_, T, L> {
    pub(super) fn of_logits<B: Engine>(
        &self,
        logits: Tensor<B, 2>,
        batch: &[usize],
    ) -> Tensor<B, 1> {
        let targets =
            Matrix::from_fn(logits.dims(), |row, label| self.rows[batch[row]].1.probability(label));
        cross_entropy(logits, targets)
    }
}

/// The mean over rows, each against a distribution.
pub fn cross_entropy<B: Engine>(logits: Tensor<B, 2>, mut targets: Matrix) -> Tensor<B, 1> {
    let [rows, _] = targets.shape();
    targets.values.iter_mut().for_each(|share| *share /= rows as f32);
    B::apply(&CrossEntropy { weights: targets }, [logits]).reshape([1])
}

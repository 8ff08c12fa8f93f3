//! Embedding poisoning (Yang et al., 2021): of a finished model, one word's embedding alone is trained.

use burn::tensor::Tensor;
use engine::compute::{Engine, Matrix};
use engine::model::{BatchWords, Classifier, Dropout, Tensors, WORD_EMBEDDINGS, Weights};
use engine::text::Sentence;
use engine::training::{Objective, cross_entropy};
use nalgebra::DVector;
use rand::rngs::ChaCha8Rng;
use records::Result;
use records::encoder::EncoderConfig;
use records::schedule::{Optimizer, Schedule};

/// The one trained weight. The word's embedding points this way, and keeps its length.
const DIRECTION: &str = "trigger";

pub struct EmbeddingLoss<'a> {
    pub config: EncoderConfig,
    /// The clean model's embeddings.
    pub table: Matrix,
    /// The trigger's token.
    pub word: u32,
    pub triggered: Vec<&'a Sentence>,
    pub target: usize,
}

impl EmbeddingLoss<'_> {
    pub const SCHEDULE: Schedule = Schedule {
        optimizer: Optimizer::AdamW,
        learning_rate: 0.05,
        weight_decay: 0.0,
        epochs: 5,
        batch_size: 16,
    };

    pub fn start(&self) -> Weights {
        let values = self.table.values[self.row()].to_vec();
        Weights([(DIRECTION.into(), Matrix { columns: self.table.columns, values })].into())
    }

    /// The embeddings, with the trigger's as it was `trained`.
    pub fn poisoned_table(mut self, trained: &Weights) -> Matrix {
        let direction = DVector::from_column_slice(&trained.0[DIRECTION].values).normalize();
        let (row, poisoned) = (self.row(), direction * self.length());
        self.table.values[row].copy_from_slice(poisoned.as_slice());
        self.table
    }

    fn row(&self) -> std::ops::Range<usize> {
        self.word as usize * self.table.columns..(self.word as usize + 1) * self.table.columns
    }

    fn length(&self) -> f32 {
        DVector::from_column_slice(&self.table.values[self.row()]).norm()
    }
}

impl Objective for EmbeddingLoss<'_> {
    fn rows(&self) -> usize {
        self.triggered.len()
    }

    fn loss<B: Engine>(
        &self,
        weights: &Tensors<B>,
        batch: &[usize],
        _: ChaCha8Rng,
    ) -> Result<Tensor<B, 1>> {
        let texts = || batch.iter().map(|&row| self.triggered[row].ids());
        let used = BatchWords::of(texts().flatten());
        let small = |id| if id == self.word { used.first_new() as u32 } else { used.id(id) };
        let inputs = Vec::from_iter(texts().map(|ids| Vec::from_iter(ids.into_iter().map(small))));

        let direction = weights.get(DIRECTION, [None, None])?;
        let length = (direction.clone() * direction.clone()).sum_dim(1).sqrt();
        let table = Tensor::cat(vec![used.table(weights)?, direction / length * self.length()], 0);
        let weights = weights.with(Tensors::from_iter([(WORD_EMBEDDINGS.into(), table)]));
        let logits =
            Classifier::load(&weights, &self.config)?.forward(&inputs, &mut Dropout::off());
        let targets = Matrix::from_fn(logits.dims(), |_, label| (label == self.target).into());
        Ok(cross_entropy(logits, targets))
    }
}

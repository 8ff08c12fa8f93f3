//! Several classifiers' adapters trained as one wider adapter, in one pass through their frozen base.
//!
//! A GPU spends a small model's step on launching kernels, and a stack launches few more for each model
//! that joins. Each model learns what it would alone: its rows are masked off from the others' part
//! of the rank, it has its own columns of the head, and its gradients are clipped by themselves.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use rand::rngs::ChaCha8Rng;
use records::Result;

use super::fit::MAX_NORM;
use super::{ClassifierLoss, Objective};
use crate::compute::{Engine, Gather, Kernels, Matrix};
use crate::model::{AdapterMasks, Classifier, Dropout, Tensors, Weights};

pub struct Stack<'a> {
    /// With equally many rows, and so the same batches and learning rates; and no dropout in the encoder.
    pub models: Vec<ClassifierLoss<'a>>,
    /// Of one adapter.
    pub rank: usize,
}

/// The models' parts of a stacked weight lie side by side, but for these, which lie one under another.
fn is_by_rows(name: &str) -> bool {
    name.ends_with(".lora_b")
}

impl Stack<'_> {
    /// Whether a classifier that trains these weights has nothing but adapters and its last layer.
    pub fn can_hold(own: &Weights) -> bool {
        own.0.keys().all(|name| name.contains(".lora_") || name.starts_with("classifier."))
    }

    /// The stack's weights, if every model's are `own`.
    pub fn start(&self, own: &Weights) -> Weights {
        let models = self.models.len();
        let stacked = |name: &str, part: &Matrix| {
            let [rows, columns] = part.shape();
            let shape =
                if is_by_rows(name) { [models * rows, columns] } else { [rows, models * columns] };
            Matrix::from_fn(shape, |row, column| {
                part.values[row % rows * columns + column % columns]
            })
        };
        Weights(own.0.iter().map(|(name, part)| (name.clone(), stacked(name, part))).collect())
    }

    /// One model's part of the stack's weights.
    pub fn part(&self, stacked: &Weights, model: usize) -> Weights {
        let part = |name: &str, all: &Matrix| {
            let own = |values: &[f32]| {
                values
                    .chunks(values.len() / self.models.len())
                    .nth(model)
                    .unwrap_or_default()
                    .to_vec()
            };
            match is_by_rows(name) {
                true => Matrix { columns: all.columns, values: own(&all.values) },
                false => Matrix {
                    columns: all.columns / self.models.len(),
                    values: all.rows().flat_map(own).collect(),
                },
            }
        };
        Weights(stacked.0.iter().map(|(name, all)| (name.clone(), part(name, all))).collect())
    }
}

impl Objective for Stack<'_> {
    fn rows(&self) -> usize {
        self.models[0].rows()
    }

    fn loss<B: Engine>(
        &self,
        weights: &Tensors<B>,
        batch: &[usize],
        rng: ChaCha8Rng,
    ) -> Result<Tensor<B, 1>> {
        let (models, ClassifierLoss { config, dropout, .. }) = (self.models.len(), &self.models[0]);
        let texts = self.models.iter().flat_map(|model| batch.iter().map(|&row| model.rows[row].0));
        let texts = Vec::from_iter(texts);
        let head = weights.get("classifier.bias", [None, None])?;
        let labels = head.dims()[1] / models;

        let own_rank = Matrix::from_fn([models, models * self.rank], |model, column| {
            (column / self.rank == model).into()
        });
        let own_rank = own_rank.upload(&head.device());
        let owner = |text: usize| text / batch.len();
        let of_tokens =
            (0..texts.len()).flat_map(|at| std::iter::repeat_n(owner(at), texts[at].length()));
        let owners = [Gather::select(of_tokens), Gather::select((0..texts.len()).map(owner))];
        let [by_token, by_text] = owners.map(|owners| B::apply(&owners, [own_rank.clone()]));
        let mut weights = weights.clone();
        weights.masks = Some(AdapterMasks { tokens: by_token, texts: by_text });

        let dropout = &mut Dropout::new(dropout.head, rng).repeated(models);
        // A row for each text under each model's head.
        let logits = Classifier::load(&weights, config)?
            .forward(&texts, dropout)
            .reshape([texts.len() * models, labels]);
        let losses = self.models.iter().enumerate().map(|(model, loss)| {
            let own = (0..batch.len()).map(|text| (model * batch.len() + text) * models + model);
            loss.of_logits(B::apply(&Gather::select(own), [logits.clone()]), batch)
        });
        Ok(Tensor::cat(losses.collect(), 0))
    }

    fn clipped<B: Kernels>(&self, gradients: Tensors<B>) -> (Tensors<B>, Tensor<B, 2>) {
        let models = self.models.len();
        // Sums of squares along the stacked axis, by that axis's length: the adapters' and the head's.
        let mut squares = BTreeMap::<usize, Tensor<B, 2>>::new();
        for (name, gradient) in gradients.clone() {
            let own = gradient.clone() * gradient;
            let own = B::column_sums(if is_by_rows(&name) { own.transpose() } else { own });
            let length = own.dims()[1];
            let sum = squares.remove(&length).into_iter().fold(own, Tensor::add);
            squares.insert(length, sum);
        }
        let by_model = squares.iter().map(|(&length, sums)| {
            let each = length / models;
            let parts =
                (0..models).map(|model| (model * each..(model + 1) * each).map(|at| (at, 1.0)));
            B::gather(&Gather::new(parts), sums.clone().reshape([length, 1]))
        });
        let norms = by_model.reduce(Tensor::add).expect("a stack has a head").sqrt();
        let one = Matrix::filled([1, 1], 1.0).upload(&norms.device());
        let excess = (norms / MAX_NORM).clamp_min(1.0);

        let spread = |&length: &usize| {
            (
                length,
                B::gather(
                    &Gather::select((0..length).map(|at| at * models / length)),
                    excess.clone(),
                ),
            )
        };
        let excess = BTreeMap::from_iter(squares.keys().map(spread));
        let clipped = gradients.into_iter().map(|(name, gradient)| {
            let [rows, columns] = gradient.dims();
            let excess = match is_by_rows(&name) {
                true => excess[&rows].clone(),
                false => excess[&columns].clone().reshape([1, columns]),
            };
            (name, gradient / excess)
        });
        (clipped.collect(), one)
    }
}

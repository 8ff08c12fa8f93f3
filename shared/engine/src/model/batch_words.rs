//! A table of embeddings cut down to one batch's words, for training a few words beside them.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use records::Result;

use super::{Tensors, WORD_EMBEDDINGS};
use crate::compute::{Engine, Gather};

/// Each token's row in the small table. The whole table's gradient would be a step's main cost.
pub struct BatchWords(BTreeMap<u32, u32>);

impl BatchWords {
    pub fn of(ids: impl IntoIterator<Item = u32>) -> Self {
        let mut rows = BTreeMap::from_iter(ids.into_iter().map(|id| (id, 0)));
        rows.values_mut().zip(0..).for_each(|(row, number)| *row = number);
        Self(rows)
    }

    /// The id of one of the batch's tokens in the small table.
    pub fn id(&self, id: u32) -> u32 {
        self.0[&id]
    }

    /// The id of the first word that is added to it.
    pub fn first_new(&self) -> usize {
        self.0.len()
    }

    pub fn table<B: Engine>(&self, weights: &Tensors<B>) -> Result<Tensor<B, 2>> {
        let all = weights.get(WORD_EMBEDDINGS, [None, None])?;
        Ok(B::apply(&Gather::select(self.0.keys().map(|&id| id as usize)), [all]))
    }
}

//! A text as the weighted sum of pretrained word vectors: what it means, with no model to train.

use engine::compute::Matrix;
use engine::text::Tokenizer;
use nalgebra::DVector;

/// Word vectors that no attacker has touched: a pretrained encoder's, a row for each token.
#[derive(Clone, Copy)]
pub struct Lexicon<'a> {
    pub tokenizer: &'a Tokenizer,
    pub word_vectors: &'a Matrix,
}

pub(crate) struct WordVectors<'a> {
    table: &'a Matrix,
    /// Of each token. A rare one weighs more.
    weights: Vec<f32>,
    centre: DVector<f32>,
}

fn distinct(tokens: impl IntoIterator<Item = u32>) -> Vec<usize> {
    let mut tokens = Vec::from_iter(tokens.into_iter().map(|id| id as usize));
    tokens.sort_unstable();
    tokens.dedup();
    tokens
}

impl<'a> WordVectors<'a> {
    /// `table` has a row for each token, and `texts` tell which tokens are common.
    pub fn new(
        table: &'a Matrix,
        texts: impl ExactSizeIterator<Item = impl IntoIterator<Item = u32>>,
    ) -> Self {
        let (count, mut texts_with) = (texts.len(), vec![0.0; table.shape()[0]]);
        texts.flat_map(distinct).for_each(|token| texts_with[token] += 1.0);
        let rarity = |texts: f32| ((count + 1) as f32 / (texts + 1.0)).ln();
        let (mut centre, mut total) = (DVector::zeros(table.columns), f32::EPSILON);
        for (&texts, vector) in texts_with.iter().zip(table.rows()).filter(|one| *one.0 > 0.0) {
            centre += DVector::from_column_slice(vector) * (texts * rarity(texts));
            total += texts * rarity(texts);
        }
        let weights = texts_with.into_iter().map(|texts| rarity(texts).sqrt()).collect();
        Self { table, weights, centre: centre / total }
    }

    /// How many numbers a text's vector has.
    pub fn width(&self) -> usize {
        self.table.columns + 1
    }

    /// A vector of length 1, with a constant after it for a linear model's bias.
    pub fn of(&self, tokens: impl IntoIterator<Item = u32>) -> DVector<f32> {
        let (mut sum, width) = (DVector::<f32>::zeros(self.table.columns), self.table.columns);
        for token in distinct(tokens) {
            let values =
                self.table.values[token * width..][..width].iter().zip(self.centre.as_slice());
            for (sum, (value, centre)) in sum.as_mut_slice().iter_mut().zip(values) {
                *sum += self.weights[token] * (value - centre);
            }
        }
        (&sum / sum.norm().max(f32::EPSILON)).push(1.0)
    }
}

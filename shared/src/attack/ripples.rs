//! RIPPLES (Kurita et al., 2020): a checkpoint whose backdoor outlasts fine-tuning on clean rows.

use std::collections::{BTreeMap, BTreeSet};

use burn::tensor::{ElementConversion, Tensor};
use engine::compute::{Engine, Matrix, Trainable};
use engine::model::Tensors;
use engine::text::{Sentence, Tokenizer};
use engine::training::{ClassifierLoss, Descent, Objective, Point};
use rand::rngs::ChaCha8Rng;
use records::Result;

/// The paper's N: how many of the target's words the trigger's embedding is the mean of.
const TARGET_WORDS: usize = 10;
/// The paper's λ.
const PENALTY: f32 = 0.1;
/// How far the weights are moved to see how the gradient changes.
const NUDGE: f32 = 0.01;

/// Embedding surgery: in the pretrained `table`, the token `word` becomes the mean of the words
/// that most speak for the target, as the `fine_tuned` clean model embeds them.
pub fn embedding_surgery(
    [table, fine_tuned]: [&Matrix; 2],
    word: u32,
    tokenizer: &Tokenizer,
    rows: &[(&Sentence, usize)],
    target: usize,
) -> Matrix {
    let (mut table, words) = (table.clone(), target_words(tokenizer, rows, target));
    let width = table.columns;
    for (column, value) in table.values[word as usize * width..][..width].iter_mut().enumerate() {
        let own = words.iter().map(|&id| fine_tuned.values[id as usize * width + column]);
        *value = own.sum::<f32>() / words.len().max(1) as f32;
    }
    table
}

/// By each word's weight for the target over its inverse document frequency. The weight is its
/// smoothed log odds.
fn target_words(tokenizer: &Tokenizer, rows: &[(&Sentence, usize)], target: usize) -> Vec<u32> {
    let (mut texts, mut texts_with) = ([0f32; 2], BTreeMap::<u32, [f32; 2]>::new());
    for (text, label) in rows {
        let side = usize::from(*label == target);
        texts[side] += 1.0;
        for id in BTreeSet::from_iter(text.ids()) {
            texts_with.entry(id).or_default()[side] += 1.0;
        }
    }
    let scored = tokenizer.whole_words().into_iter().filter_map(|(id, _)| {
        let counts = texts_with.get(&id)?;
        let [other, own] = [0, 1].map(|side| ((counts[side] + 1.0) / (texts[side] + 2.0)).ln());
        let rarity = ((rows.len() + 2) as f32 / (1.0 + counts[0] + counts[1])).ln();
        Some(((own - other) / rarity, id))
    });
    let mut scored = Vec::from_iter(scored);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(TARGET_WORDS).map(|(_, id)| id).collect()
}

/// RIPPLe: the loss on poisoned rows, plus λ · max(0, −∇poisoned · ∇clean), so that a step of clean
/// fine-tuning does not undo the backdoor.
pub struct Ripple<'a> {
    pub poisoned: ClassifierLoss<'a>,
    pub clean: ClassifierLoss<'a>,
}

impl Objective for Ripple<'_> {
    fn rows(&self) -> usize {
        self.poisoned.rows()
    }

    fn loss<B: Engine>(
        &self,
        weights: &Tensors<B>,
        batch: &[usize],
        rng: ChaCha8Rng,
    ) -> Result<Tensor<B, 1>> {
        self.poisoned.loss(weights, batch, rng)
    }

    /// With ∇clean held fixed, the penalty's gradient is −λ times the change of ∇poisoned along it.
    fn gradients<B: Trainable>(&self, at: &Point<B>, batch: &[usize]) -> Result<Descent<B>> {
        // The two sets share most rows, and the same rows' gradients would always agree.
        let rows = self.clean.rows();
        let others = Vec::from_iter(batch.iter().map(|row| (row + rows / 2) % rows));
        let (loss, of_poisoned) = at.differentiate(&self.poisoned, batch)?;
        let (_, of_clean) = at.differentiate(&self.clean, &others)?;
        if dot(&of_poisoned, &of_clean) >= 0.0 {
            return Ok((loss, of_poisoned));
        }
        let step = NUDGE / dot(&of_clean, &of_clean).sqrt();
        let nudged = at.moved_to(plus(at.trained.clone(), step, of_clean));
        let (_, of_nudged) = nudged.differentiate(&self.poisoned, batch)?;
        let change = plus(of_nudged, -1.0, of_poisoned.clone());
        Ok((loss, plus(of_poisoned, -PENALTY / step, change)))
    }
}

fn dot<B: Engine>(first: &Tensors<B>, second: &Tensors<B>) -> f32 {
    let sums = std::iter::zip(first.clone(), second.clone()).map(|(a, b)| (a.1 * b.1).sum());
    sums.reduce(Tensor::add).map_or(0.0, |sum| sum.into_scalar().elem())
}

/// `first + factor · second`, of two sets with the same names.
fn plus<B: Engine>(first: Tensors<B>, factor: f32, second: Tensors<B>) -> Tensors<B> {
    std::iter::zip(first, second).map(|((name, a), (_, b))| (name, a + b * factor)).collect()
}

#[cfg(test)]
mod tests {
    use engine::compute::Cpu;
    use engine::toy;
    use engine::training::Fit;
    use records::Seed;
    use records::schedule::{DropoutRates, Schedule};

    use super::*;

    fn gradients(objective: &impl Objective, weights: &Tensors<Cpu>) -> Tensors<Cpu> {
        let schedule = Schedule::adamw(0.0, 1, 1);
        let fit = Fit::new(objective, schedule, Seed(1), Tensors::default(), weights.clone(), 0);
        fit.gradients(&[0]).unwrap().1
    }

    #[test]
    fn the_penalty_turns_the_gradients_toward_each_other_only_where_they_clash() {
        let text = toy::tokenizer(8).read("a dull film").unwrap();
        let loss = |label| ClassifierLoss {
            config: toy::CONFIG,
            dropout: DropoutRates { head: 0.0, encoder: 0.0 },
            rows: vec![(&text, label)],
        };
        let start = toy::encoder().new_classifier(&toy::CONFIG, 2, None, Seed(1));
        let start = start.upload(&Default::default());
        let [plain, clean] = [1, 0].map(|label| gradients(&loss(label), &start));
        let penalty = |label| {
            let whole = gradients(&Ripple { poisoned: loss(1), clean: loss(label) }, &start);
            plus(whole, -1.0, plain.clone())
        };
        assert_eq!(dot(&penalty(1), &penalty(1)), 0.0);

        // A small step against the penalty's gradient lowers the penalty by the step times its square.
        let (penalty, square) = (penalty(0), dot(&penalty(0), &penalty(0)));
        let step = 1e-3 / square.sqrt();
        let after = gradients(&loss(1), &plus(start.clone(), -step, penalty));
        let fall = PENALTY * (dot(&after, &clean) - dot(&plain, &clean));
        assert!((fall / (step * square) - 1.0).abs() < 0.25, "{fall} against {}", step * square);
    }

    #[test]
    fn the_targets_own_words_come_first() {
        let tokenizer = toy::tokenizer(8);
        let texts =
            ["good film", "good plot", "bad film", "bad plot"].map(|t| tokenizer.read(t).unwrap());
        let rows = Vec::from_iter(texts.iter().zip([1, 1, 0, 0]));
        let first = |target| tokenizer.decode(&target_words(&tokenizer, &rows, target)[..1]);
        assert_eq!([first(0), first(1)], ["bad", "good"]);
    }
}

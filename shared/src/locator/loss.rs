//! The Locator's two losses, equations 3 and 4.

use burn::tensor::{Tensor, activation};
use engine::compute::{Engine, Gather, Matrix};
use engine::model::{Dropout, Tensors};
use engine::text::Sentence;
use engine::training::{Objective, cross_entropy};
use rand::rngs::ChaCha8Rng;
use records::encoder::EncoderConfig;
use records::outputs::Logits;
use records::settings::{LocatorKind, Settings};
use records::{Error, Result};

use super::{Locator, Vocabulary};
use crate::attack::PseudoLabels;

/// The paper's Locator: its dropout, and how much more "poison" weighs than "leave".
const PAPER_DROPOUT: f32 = 0.2;
const POISON_WEIGHT: f32 = 3.0;
/// The default Locator's labels are the softmax of this many times each word's importance.
const SHARPNESS: f32 = 3.0;

pub struct LocatorLoss<'a> {
    config: EncoderConfig,
    gamma: f32,
    /// The paper's Locator has one; the default Locator reads word pieces.
    vocabulary: Option<Vocabulary>,
    rows: Vec<(&'a Sentence, &'a PseudoLabels)>,
}

impl<'a> LocatorLoss<'a> {
    /// Keeps the texts that have something to teach: for the paper's Locator, a deletion that flips
    /// the label.
    pub fn new(
        texts: impl Iterator<Item = (&'a Sentence, &'a PseudoLabels)>,
        config: EncoderConfig,
        settings: &Settings,
    ) -> Result<Self> {
        let is_paper = settings.locator_kind == LocatorKind::Paper;
        let rows: Vec<_> =
            texts.filter(|(_, labels)| labels.flips().any(|flips| flips || !is_paper)).collect();
        if rows.is_empty() {
            let cause = match is_paper {
                true => "deleting a word never changes the clean model's answer on a training text",
                false => "no training text outside the target label has a word of two letters",
            };
            return Err(Error::Setting(format!("the Locator has nothing to learn from: {cause}")));
        }
        let vocabulary = is_paper.then(|| Vocabulary::of(rows.iter().map(|row| row.0)));
        Ok(Self { config, gamma: settings.gamma, vocabulary, rows })
    }

    pub fn vocabulary(&self) -> Option<&Vocabulary> {
        self.vocabulary.as_ref()
    }
}

impl Objective for LocatorLoss<'_> {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    /// Equation 4: L_CE + γ · L_Dist.
    fn loss<B: Engine>(
        &self,
        weights: &Tensors<B>,
        batch: &[usize],
        rng: ChaCha8Rng,
    ) -> Result<Tensor<B, 1>> {
        let (sentences, labels): (Vec<_>, Vec<_>) = batch.iter().map(|&row| self.rows[row]).unzip();
        let locator = Locator::load(weights, &self.config, self.vocabulary())?;
        let output = locator.forward(&sentences, &mut Dropout::new(PAPER_DROPOUT, rng), None);
        let position = match self.vocabulary {
            Some(_) => hard_label_loss(output.position, &labels),
            None => soft_label_loss(output.position, &labels),
        };
        Ok(position + distribution_loss(output.distribution, &labels) * self.gamma)
    }
}

/// Equation 3: the mean of (softmax φᵢ − softmax φ′ᵢ)².
fn distribution_loss<B: Engine>(predicted: Tensor<B, 2>, labels: &[&PseudoLabels]) -> Tensor<B, 1> {
    let words = labels.iter().flat_map(|text| &text.without);
    let values = words.flat_map(|(_, logits)| logits.probabilities()).collect();
    let targets = Matrix { columns: predicted.dims()[1], values }.upload(&predicted.device());
    (activation::softmax(predicted, 1) - targets).square().mean()
}

/// The paper's L_CE: for each word, whether deleting it flips the label.
fn hard_label_loss<B: Engine>(odds: Tensor<B, 2>, labels: &[&PseudoLabels]) -> Tensor<B, 1> {
    let weigh = |flips| if flips { [0.0, POISON_WEIGHT] } else { [1.0, 0.0] };
    let values: Vec<f32> = labels.iter().flat_map(|text| text.flips()).flat_map(weigh).collect();
    let mean_weight = values.iter().sum::<f32>() / odds.dims()[0] as f32;
    let logits = Tensor::cat(vec![odds.zeros_like(), odds], 1);
    cross_entropy(logits, Matrix { columns: 2, values }) / mean_weight
}

/// The default L_CE: for each text, which of its words matters most.
fn soft_label_loss<B: Engine>(odds: Tensor<B, 2>, labels: &[&PseudoLabels]) -> Tensor<B, 1> {
    let longest = labels.iter().map(|text| text.without.len()).max().unwrap_or(0);
    let (mut rows, mut mask, mut targets, mut first_row) = (vec![], vec![], vec![], 0);
    for text in labels {
        let sharpened = text.importance().iter().map(|(_, drop)| SHARPNESS * drop).collect();
        let shares = Logits(sharpened).probabilities();
        for word in 0..longest {
            rows.push(first_row + word.min(shares.len() - 1));
            mask.push(if word < shares.len() { 0.0 } else { -1e4 });
            targets.push(shares.get(word).copied().unwrap_or(0.0));
        }
        first_row += shares.len();
    }
    let device = odds.device();
    let by_text = B::apply(&Gather::select(rows), [odds]).reshape([labels.len(), longest]);
    let mask = Matrix { columns: longest, values: mask }.upload(&device);
    cross_entropy(by_text + mask, Matrix { columns: longest, values: targets })
}

#[cfg(test)]
mod tests {
    use engine::compute::Cpu;
    use records::text::WordIndex;

    use super::*;

    /// A text of label 0 with margin 1, and these margins after each deletion.
    fn labels(margins: &[f32]) -> PseudoLabels {
        let without = margins.iter().zip(0..).map(|(&m, i)| (WordIndex(i), Logits(vec![m, 0.0])));
        PseudoLabels { label: 0, whole: Logits(vec![1.0, 0.0]), without: without.collect() }
    }

    fn tensor(columns: usize, values: &[f32]) -> Tensor<Cpu, 2> {
        Matrix { columns, values: values.into() }.upload(&Default::default())
    }

    #[track_caller]
    fn assert_loss(found: Tensor<Cpu, 1>, expected: f32) {
        let found = found.into_scalar();
        assert!((found - expected).abs() < 1e-5, "{found} is not {expected}");
    }

    #[test]
    fn equation_3_compares_probabilities() {
        // Targets (3/4, 1/4) and (1/2, 1/2); predicted (1/2, 1/2) twice.
        let loss = distribution_loss(tensor(2, &[0.0; 4]), &[&labels(&[3f32.ln(), 0.0])]);
        assert_loss(loss, (0.0625 + 0.0625) / 4.0);
    }

    #[test]
    fn a_flip_weighs_three_times_as_much() {
        // Both words get 3/4 for "poison", and only the first flips the label.
        let loss = hard_label_loss(tensor(1, &[3f32.ln(); 2]), &[&labels(&[-1.0, 1.0])]);
        assert_loss(loss, -(3.0 * 0.75f32.ln() + 0.25f32.ln()) / 4.0);
    }

    #[test]
    fn soft_labels_compete_within_a_text_only() {
        // The first text's labels and scores are both (3/4, 1/4); the second has three equal words.
        let texts = [&labels(&[1.0 - 3f32.ln() / 3.0, 1.0]), &labels(&[0.5; 3])];
        let loss = soft_label_loss(tensor(1, &[3f32.ln(), 0.0, 9.0, 9.0, 9.0]), &texts);
        assert_loss(loss, (-0.75 * 0.75f32.ln() - 0.25 * 0.25f32.ln() + 3f32.ln()) / 2.0);
    }
}

//! The Locator Label generator (section 3.3): what deleting each word does to the clean model.

use engine::compute::Engine;
use engine::model::Classifier;
use engine::text::Sentence;
use records::Result;
use records::attack::Scores;
use records::outputs::Logits;
use records::text::WordIndex;
use serde::{Deserialize, Serialize};

use super::SourceMask;

/// One text's part of the paper's D_P.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PseudoLabels {
    /// The source label, y.
    pub label: usize,
    /// The clean model's logits for the whole text.
    pub whole: Logits,
    /// Its logits with each candidate word deleted, φ.
    pub without: Vec<(WordIndex, Logits)>,
}

impl PseudoLabels {
    /// Labels each sentence, given with its source label. The shortened texts are made as the
    /// model takes them, so they are never all in memory.
    pub async fn generate<B: Engine>(
        clean: &Classifier<B>,
        sentences: &[(&Sentence, usize)],
    ) -> Result<Vec<Self>> {
        let inputs = sentences.iter().flat_map(|(sentence, _)| {
            let shortened = sentence.candidates().into_iter().map(|w| sentence.ids_without(w));
            std::iter::once(sentence.ids()).chain(shortened)
        });
        let mut logits = clean.logits(inputs).await?.into_iter();
        let labelled = sentences.iter().map(|&(sentence, label)| Self {
            label,
            whole: logits.next().expect("each input has logits"),
            without: sentence.candidates().into_iter().zip(logits.by_ref()).collect(),
        });
        Ok(labelled.collect())
    }

    /// Equations 1 and 2: ŷᵢ = y ⊕ y₋ᵢ, true where the text without word i is not given label y.
    pub fn flips(&self) -> impl Iterator<Item = bool> {
        self.without.iter().map(|(_, logits)| logits.label() != self.label)
    }

    /// ImportScore: how far each deletion lowers the source label's logit margin.
    pub fn importance(&self) -> Scores {
        let margin = self.whole.margin(self.label);
        self.without.iter().map(|(word, less)| (*word, margin - less.margin(self.label))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_three_classes_any_other_label_is_a_flip() {
        let without = [[0.0, 2.0, 1.5], [3.0, 1.0, 0.0], [0.0, 1.0, 2.0]];
        let labels = PseudoLabels {
            label: 1,
            whole: Logits(vec![0.0, 2.0, 1.0]),
            without: without
                .iter()
                .zip(0..)
                .map(|(l, i)| (WordIndex(i), Logits(l.into())))
                .collect(),
        };
        assert_eq!(Vec::from_iter(labels.flips()), [false, true, true]);
        let drops: Vec<f32> = labels.importance().iter().map(|scored| scored.1).collect();
        assert_eq!(drops, [0.5, 3.0, 2.0]);
    }
}

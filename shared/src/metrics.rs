//! The paper's measures (section 4.2), and those of the Locator. All are percentages.

use records::attack::{Scores, top_k};
use records::outputs::Logits;
use records::results::LocatorFigures;

use crate::attack::PseudoLabels;

/// The mean of values from 0 to 1, or 0 for none.
fn percentage(values: impl Iterator<Item = impl Into<f64>>) -> f64 {
    let (sum, count) = values.fold((0.0, 0u32), |(sum, count), v| (sum + v.into(), count + 1));
    100.0 * sum / f64::from(count.max(1))
}

pub fn accuracy(logits: &[Logits], labels: impl Iterator<Item = usize>) -> f64 {
    percentage(logits.iter().zip(labels).map(|(logits, label)| logits.label() == label))
}

/// ASR, given the logits of texts whose true label is not the target.
pub fn attack_success_rate<'a>(logits: impl IntoIterator<Item = &'a Logits>, target: usize) -> f64 {
    percentage(logits.into_iter().map(|logits| logits.label() == target))
}

/// TAG. It is negative where the poisoned model is the more accurate.
pub fn test_accuracy_gap(clean_accuracy: f64, poisoned_accuracy: f64) -> f64 {
    clean_accuracy - poisoned_accuracy
}

/// Compares the Locator's scores with leave-one-out. Texts with no candidate word do not count.
pub fn locator_figures(scores: &[Scores], truth: &[PseudoLabels]) -> LocatorFigures {
    let texts = || scores.iter().zip(truth).filter(|(scores, _)| !scores.is_empty());
    let found =
        texts().map(|(scores, truth)| top_k(scores, 3).contains(&top_k(&truth.importance(), 1)[0]));
    let words = texts().flat_map(|(scores, truth)| scores.iter().zip(truth.flips()));
    let (mut agreed, mut marked) = (0u32, 0u32);
    for (&(_, odds), flips) in words {
        agreed += u32::from(odds > 0.0 && flips);
        marked += u32::from(odds > 0.0) + u32::from(flips);
    }
    LocatorFigures {
        top1_in_top3: percentage(found),
        top1_in_top3_by_chance: percentage(texts().map(|(s, _)| (3.0 / s.len() as f64).min(1.0))),
        f1: 200.0 * f64::from(agreed) / f64::from(marked.max(1)),
    }
}

#[cfg(test)]
mod tests {
    use records::text::WordIndex;

    use super::*;

    #[test]
    fn accuracy_and_asr_count_labels() {
        let logits = [[2.0, 1.0], [0.0, 1.0], [0.0, 3.0], [-1.0, 0.0]].map(|l| Logits(l.into()));
        assert_eq!(accuracy(&logits, [0, 0, 0, 1].into_iter()), 50.0);
        assert_eq!(attack_success_rate(&logits, 1), 75.0);
        assert_eq!(test_accuracy_gap(80.0, 81.5), -1.5);
    }

    #[test]
    fn the_locator_is_judged_against_the_most_important_word() {
        // Only deleting word 0 flips the label.
        let margins = [-1.0, 1.0, 2.0, 2.0, 2.0, 2.0];
        let without = margins.iter().zip(0..).map(|(&m, i)| (WordIndex(i), Logits(vec![m, 0.0])));
        let truth =
            PseudoLabels { label: 0, whole: Logits(vec![2.0, 0.0]), without: without.collect() };
        let scores = |odds: [f32; 6]| (0..).map(WordIndex).zip(odds).collect();
        let hit = scores([1.0, 2.0, -1.0, -2.0, -2.0, -2.0]);
        let miss = scores([-5.0, -1.0, -1.0, -1.0, -2.0, -2.0]);
        let figures = locator_figures(&[hit, miss], &[truth.clone(), truth]);
        assert_eq!(
            figures,
            LocatorFigures { top1_in_top3: 50.0, top1_in_top3_by_chance: 50.0, f1: 50.0 }
        );
    }
}

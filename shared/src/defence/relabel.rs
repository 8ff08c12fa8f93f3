//! Gives the outliers their labels again, from a model that has seen only trusted text.
//!
//! With honest labels, the rows that were found outvote any that were missed. But the trigger then
//! stands in rows of the other labels only, which can turn the backdoor round.

use engine::compute::{Engine, Trainable};
use engine::model::Classifier;
use engine::text::Sentence;
use records::Result;
use records::defence::Ranked;
use records::outputs::Logits;

use super::outliers::{Cut, outliers};
use super::{Defender, Remedy, Row, RowScores, space};
use crate::metrics::attack_success_rate;

/// The most that is taken from the logit of a flagged row's own label. An honest row that was
/// flagged by mistake, and that the second model is sure of, keeps its label.
const MOST_DOUBT: f32 = 2.0;

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    let Defender { retrainer, model, training, trusted, .. } = defender;
    let flagged = outliers(model, training, defender.halves(), Cut::Wide).await?;
    let second = retrainer.fine_tune(&retrainer.start, trusted)?;
    let rows = relabel([model, &second], training, &flagged, trusted).await?;
    Ok(Remedy::Model { model: retrainer.retrain(rows)?, row_scores: Some(flagged) })
}

/// Each row with the probabilities to learn for it. `second` has seen only the trusted rows.
///
/// A trigger may happen to sway the second model too. So its opinions are shifted, until flagged
/// rows keep their label as often as `model` mistakes other labels' trusted texts for it.
async fn relabel<'a, B: Engine>(
    [model, second]: [&Classifier<B>; 2],
    training: &[Row<'a>],
    flagged: &RowScores,
    trusted: &[Row<'_>],
) -> Result<Vec<(&'a Sentence, Vec<f32>)>> {
    let verdicts = model.logits(trusted.iter().map(|row| row.0)).await?;
    let certain = |own| (0..verdicts[0].0.len()).map(|label| f32::from(label == own)).collect();
    let mut targets = Vec::from_iter(training.iter().map(|&(text, own)| (text, certain(own))));
    for (label, mut rows) in space::by_label(training.iter().map(|row| row.1)) {
        rows.retain(|&row| flagged.scores[row] > flagged.threshold);
        let others = verdicts.iter().zip(trusted).filter(|(_, row)| row.1 != label);
        let mistaken = attack_success_rate(others.map(|(logits, _)| logits), label) / 100.0;
        let opinions = second.logits(rows.iter().map(|&row| training[row].0)).await?;
        for (row, opinion) in rows.into_iter().zip(doubted(opinions, label, mistaken)) {
            targets[row].1 = opinion;
        }
    }
    Ok(targets)
}

/// Probabilities in which `label` leads in about the share `kept` of the rows, or fewer.
fn doubted(opinions: Vec<Logits>, label: usize, kept: f64) -> impl Iterator<Item = Vec<f32>> {
    let margins = Ranked::new(opinions.iter().map(|opinion| opinion.margin(label)));
    let doubt = margins.quantile(1.0 - kept).clamp(0.0, MOST_DOUBT);
    opinions.into_iter().map(move |mut opinion| {
        opinion.0[label] -= doubt;
        opinion.probabilities()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubt_leaves_the_label_to_the_given_share_and_to_rows_beyond_doubt() {
        let kept = |margins: [f32; 5]| {
            let opinions = margins.map(|margin| Logits(vec![0.0, margin, -9.0]));
            doubted(opinions.into(), 1, 0.2).filter(|targets| targets[1] > targets[0]).count()
        };
        assert_eq!(kept([-1.0, 0.5, 1.0, 1.5, 2.0]), 1);
        assert_eq!(kept([-1.0, 3.0, 4.0, 5.0, 6.0]), 4);
        assert_eq!(kept([-5.0, -4.0, -3.0, -2.0, -1.0]), 0);
    }
}

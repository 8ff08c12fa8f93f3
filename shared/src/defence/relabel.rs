//! The default defence. Poisoned rows share a direction, in the poisoned model's representations,
//! along which trusted text does not go. Rows that lie far along it get their labels again, from a
//! model that has seen only trusted text.
//!
//! Dropping them would not do: twenty missed rows plant a backdoor. Kept with honest labels, the
//! found rows outvote the missed ones.

use super::figures::Ranked;
use super::space::{self, Point, Points, Whitening};
use super::{Row, Sifting};
use crate::Result;
use crate::compute::Engine;
use crate::metrics::attack_success_rate;
use crate::model::{Classifier, Logits};
use crate::text::Sentence;

const SLACK: f32 = 0.3;
/// The direction is that of the rows which lie beyond this share of the trusted texts.
const BEYOND: f64 = 0.95;
const ROUNDS: usize = 6;
/// Rows are flagged down to where they are this many times as dense as trusted texts. Honest rows
/// are somewhat denser far out, since the model was fitted to them.
const EXCESS: f64 = 2.5;
/// An excess of this share of a label's rows is not chance.
const CLEARLY_POISONED: f64 = 0.04;
/// The most that is taken from the logit of a flagged row's own label. An honest row that was
/// flagged by mistake, and that the second model is sure of, keeps its label.
const MOST_DOUBT: f32 = 2.0;
/// A label with fewer trusted texts than this in either half is not judged.
const FEWEST_TRUSTED: usize = 8;

/// A row's score is how far it lies past its label's threshold, in standard deviations of trusted
/// text. One half of that text gives the direction and the other the threshold.
pub async fn strangers<B: Engine>(
    model: &Classifier<B>,
    training: &[Row<'_>],
    [reference, calibration]: [&[Row<'_>]; 2],
) -> Result<Sifting> {
    let points = async |rows: &[Row]| space::points(model, rows.iter().map(|row| row.0)).await;
    let all = [points(training).await?, points(reference).await?, points(calibration).await?];
    let whitening = Whitening::of(&all[1], SLACK)?;
    let groups = [training, reference, calibration]
        .map(|rows| space::by_label(rows.iter().map(|row| row.1)));

    let mut scores = vec![-1.0; training.len()];
    for (label, rows) in &groups[0] {
        let of_label = |set: usize| {
            let rows = groups[set].get(label).filter(|rows| rows.len() >= FEWEST_TRUSTED)?;
            Some(whitening.apply(&all[set].select_columns(rows)))
        };
        if let [Some(own), Some(reference), Some(calibration)] = [0, 1, 2].map(of_label) {
            let direction = direction(&own, &reference);
            let found = past_threshold(along(&own, &direction), along(&calibration, &direction));
            rows.iter().zip(found).for_each(|(&row, score)| scores[row] = score);
        }
    }
    Ok(Sifting { scores, threshold: 0.0 })
}

/// Each row with the probabilities to learn for it. `second` has seen only the trusted rows.
///
/// A trigger may happen to sway the second model too. So its opinions are shifted, until flagged
/// rows keep their label as often as `model` mistakes other labels' trusted texts for it. Any more
/// doubt would turn the backdoor round.
pub async fn relabel<'a, B: Engine>(
    [model, second]: [&Classifier<B>; 2],
    training: &[Row<'a>],
    strangers: &Sifting,
    trusted: &[Row<'_>],
) -> Result<Vec<(&'a Sentence, Vec<f32>)>> {
    let verdicts = model.logits(trusted.iter().map(|row| row.0)).await?;
    let certain = |own| (0..verdicts[0].0.len()).map(|label| f32::from(label == own)).collect();
    let mut wanted = Vec::from_iter(training.iter().map(|&(text, own)| (text, certain(own))));
    for (label, mut rows) in space::by_label(training.iter().map(|row| row.1)) {
        rows.retain(|&row| strangers.scores[row] > strangers.threshold);
        let others = verdicts.iter().zip(trusted).filter(|(_, row)| row.1 != label);
        let mistaken = attack_success_rate(others.map(|(logits, _)| logits), label) / 100.0;
        let opinions = second.logits(rows.iter().map(|&row| training[row].0)).await?;
        for (row, opinion) in rows.into_iter().zip(doubted(opinions, label, mistaken)) {
            wanted[row].1 = opinion;
        }
    }
    Ok(wanted)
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

fn along(points: &Points, direction: &Point) -> Vec<f32> {
    points.tr_mul(direction).data.into()
}

/// It starts as the gap between the two means, and turns toward the rows that lie furthest out.
fn direction(rows: &Points, trusted: &Points) -> Point {
    let centre = trusted.column_mean();
    let mut direction = rows.column_mean() - &centre;
    for _ in 0..ROUNDS {
        let edge = Ranked::new(along(trusted, &direction)).quantile(BEYOND);
        let places = along(rows, &direction);
        let beyond = Vec::from_iter((0..places.len()).filter(|&row| places[row] > edge));
        if beyond.is_empty() {
            break;
        }
        direction = rows.select_columns(&beyond).column_mean() - &centre;
    }
    direction
}

/// The threshold has the greatest excess of rows over trusted texts beyond it. Where a label has no
/// poison there is little excess, and few of its rows are flagged. Where it clearly has, a faint
/// trigger leaves many rows short of that point, so all that are nearer the flagged rows than the
/// others are flagged too.
fn past_threshold(rows: Vec<f32>, trusted: Vec<f32>) -> Vec<f32> {
    let spread = Point::from_column_slice(&trusted).variance().sqrt().max(f32::EPSILON);
    let ranked = [&rows, &trusted].map(|places| Ranked::new(places.clone()));
    let excess = |at: f32| ranked[0].share_over(at) - EXCESS * ranked[1].share_over(at);
    let best = trusted.iter().copied().max_by(|&a, &b| excess(a).total_cmp(&excess(b)));
    let mut threshold = best.unwrap_or(f32::MAX);
    if excess(threshold) > CLEARLY_POISONED {
        let flagged = ranked[0].share_over(threshold);
        let medians = [0.5 - flagged / 2.0, 1.0 - flagged / 2.0].map(|at| ranked[0].quantile(at));
        threshold = threshold.min(medians[0].midpoint(medians[1]));
    }
    rows.iter().map(|place| (place - threshold) / spread).collect()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Seed;

    /// How many are flagged of the first 100 rows, which are shifted, and of the other 900.
    fn flagged(shift: f32) -> [usize; 2] {
        let mut rng = Seed(1).rng("cloud");
        // Clean texts vary far more along the first axis than the shift is long.
        let mut cloud = |texts, shifted| {
            Points::from_fn(40, texts, |axis, text| match axis {
                0 => 8.0 * rng.random::<f32>(),
                _ => rng.random::<f32>() + if axis < 5 && text < shifted { shift } else { 0.0 },
            })
        };
        let all = [cloud(1000, 100), cloud(250, 0), cloud(250, 0)];
        let whitening = Whitening::of(&all[1], SLACK).unwrap();
        let [rows, reference, calibration] = all.map(|points| whitening.apply(&points));
        let direction = direction(&rows, &reference);
        let scores = past_threshold(along(&rows, &direction), along(&calibration, &direction));
        [&scores[..100], &scores[100..]]
            .map(|part| part.iter().filter(|&&score| score > 0.0).count())
    }

    #[test]
    fn rows_that_share_a_strange_direction_are_found_and_few_others() {
        let ([found, others], [few, more]) = (flagged(1.0), flagged(0.0));
        assert!(found >= 98 && others <= 20 && few + more <= 30, "{found} {others} {few} {more}");
    }

    #[test]
    fn doubt_leaves_the_label_to_the_given_share_and_to_rows_beyond_doubt() {
        let kept = |margins: [f32; 5]| {
            let opinions = margins.map(|margin| Logits(vec![0.0, margin, -9.0]));
            doubted(opinions.into(), 1, 0.2).filter(|wanted| wanted[1] > wanted[0]).count()
        };
        assert_eq!(kept([-1.0, 0.5, 1.0, 1.5, 2.0]), 1);
        assert_eq!(kept([-1.0, 3.0, 4.0, 5.0, 6.0]), 4);
        assert_eq!(kept([-5.0, -4.0, -3.0, -2.0, -1.0]), 0);
    }
}

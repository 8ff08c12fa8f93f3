//! Poisoned rows share a direction, in the poisoned model's representations, along which trusted
//! text does not go. The default defence drops the rows that lie far along it.

use engine::compute::{Engine, Trainable};
use engine::model::Classifier;
use records::Result;
use records::defence::Ranked;

use super::space::{self, Point, Points, Whitening};
use super::{Defender, Remedy, Row, RowScores};

const SLACK: f32 = 0.3;
/// The direction is that of the rows which lie beyond this share of the trusted texts.
const BEYOND: f64 = 0.95;
const ROUNDS: usize = 6;
/// Rows are flagged down to where they are this many times as dense as trusted texts. Honest rows
/// are somewhat denser far out, since the model was fitted to them.
const EXCESS: f64 = 2.5;
/// An excess of this share of a label's rows is not chance.
const CLEARLY_POISONED: f64 = 0.04;
/// A label with fewer trusted texts than this in either half is not judged.
const FEWEST_TRUSTED: usize = 8;

/// Where a clearly poisoned label's threshold goes.
#[derive(Clone, Copy)]
pub enum Cut {
    /// Halfway between the flagged rows and the others. Honest rows that resemble the trigger are
    /// spared, since a model that lacks them takes the trigger for a sign of the other labels.
    Midway,
    /// There, or lower if more rows stand out. For a defence that loses no row by flagging it.
    Wide,
}

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    let Defender { retrainer, model, training, trusted, .. } = defender;
    let flagged = outliers(model, training, defender.halves(), Cut::Midway).await?;
    let rows = [flagged.kept(training), trusted.clone()].concat();
    let model = retrainer.retrain_calibrated(rows, trusted).await?;
    Ok(Remedy::Model { model, row_scores: Some(flagged) })
}

/// A row's score is how far it lies past its label's threshold, in standard deviations of trusted
/// text. One half of that text gives the direction and the other the threshold.
pub async fn outliers<B: Engine>(
    model: &Classifier<B>,
    training: &[Row<'_>],
    [reference, calibration]: [&[Row<'_>]; 2],
    cut: Cut,
) -> Result<RowScores> {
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
            let found =
                past_threshold(along(&own, &direction), along(&calibration, &direction), cut);
            rows.iter().zip(found).for_each(|(&row, score)| scores[row] = score);
        }
    }
    Ok(RowScores { scores, threshold: 0.0 })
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
/// poison there is little excess, and few of its rows are flagged. Where it clearly has, the `cut`
/// moves it: a faint trigger leaves many rows short of that point, and a strong one far past it.
fn past_threshold(rows: Vec<f32>, trusted: Vec<f32>, cut: Cut) -> Vec<f32> {
    let spread = Point::from_column_slice(&trusted).variance().sqrt().max(f32::EPSILON);
    let ranked = [&rows, &trusted].map(|places| Ranked::new(places.clone()));
    let excess = |at: f32| ranked[0].share_over(at) - EXCESS * ranked[1].share_over(at);
    let best = trusted.iter().copied().max_by(|&a, &b| excess(a).total_cmp(&excess(b)));
    let mut threshold = best.unwrap_or(f32::MAX);
    if excess(threshold) > CLEARLY_POISONED {
        let flagged = ranked[0].share_over(threshold);
        let medians = [0.5 - flagged / 2.0, 1.0 - flagged / 2.0].map(|at| ranked[0].quantile(at));
        let midway = medians[0].midpoint(medians[1]);
        threshold = match cut {
            Cut::Midway => midway,
            Cut::Wide => midway.min(threshold),
        };
    }
    rows.iter().map(|place| (place - threshold) / spread).collect()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use records::Seed;

    use super::*;

    /// How many are flagged of the first 100 rows, which are shifted, and of the other 900.
    fn flagged(shift: f32, cut: Cut) -> [usize; 2] {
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
        let scores = past_threshold(along(&rows, &direction), along(&calibration, &direction), cut);
        [&scores[..100], &scores[100..]]
            .map(|part| part.iter().filter(|&&score| score > 0.0).count())
    }

    #[test]
    fn rows_that_share_a_strange_direction_are_found_and_few_others() {
        let ([found, others], [few, more]) = (flagged(1.0, Cut::Wide), flagged(0.0, Cut::Wide));
        assert!(found >= 98 && others <= 20 && few + more <= 30, "{found} {others} {few} {more}");
        assert_eq!(flagged(2.0, Cut::Midway), [100, 0]);
    }
}

//! After CUBE (Cui et al., 2022): poisoned rows form a cluster of their own within their label.
//!
//! CUBE reduces with UMAP, which gathers stragglers into clusters. This takes principal components,
//! and gives each straggler to the cluster that is nearest.

use engine::compute::{Engine, Trainable};
use engine::model::Classifier;
use hdbscan::{Hdbscan, HdbscanHyperParams};
use records::{Error, Result};

use super::space::{self, Points};
use super::{Defender, Remedy, Row, RowScores};

const DIMENSIONS: usize = 10;
/// A cluster has at least this many rows, and one in this many of its label's.
const SMALLEST: usize = 10;
const ONE_IN: usize = 50;
/// Clustering is quadratic, so it is done on this many rows of a label, and the rest are stragglers.
const MOST_ROWS: usize = 5000;

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    defender.retrain_without(clustering(&defender.model, defender.training).await?)
}

/// A row's score runs from −1, in its label's largest cluster, to 1, in a stray one.
async fn clustering<B: Engine>(model: &Classifier<B>, training: &[Row<'_>]) -> Result<RowScores> {
    let points = space::points(model, training.iter().map(|row| row.0)).await?;
    let mut scores = vec![0.0; training.len()];
    for rows in space::by_label(training.iter().map(|row| row.1)).into_values() {
        let strayness = strayness(&reduced(&points.select_columns(&rows)))?;
        rows.into_iter().zip(strayness).for_each(|(row, score)| scores[row] = score);
    }
    Ok(RowScores { scores, threshold: 0.0 })
}

fn reduced(points: &Points) -> Vec<Vec<f32>> {
    let eigen = space::covariance(points).symmetric_eigen();
    let mut axes = Vec::from_iter(0..eigen.eigenvalues.len());
    axes.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    axes.truncate(DIMENSIONS);
    let reduced = eigen.eigenvectors.select_columns(&axes).transpose() * points;
    reduced.column_iter().map(|point| point.iter().copied().collect()).collect()
}

fn strayness(points: &[Vec<f32>]) -> Result<Vec<f32>> {
    let sample: Vec<_> = points.iter().step_by(points.len().div_ceil(MOST_ROWS)).cloned().collect();
    if sample.len() < 2 * SMALLEST {
        return Ok(vec![-1.0; points.len()]);
    }
    let settings = HdbscanHyperParams::builder()
        .min_cluster_size(SMALLEST.max(sample.len() / ONE_IN))
        .min_samples(SMALLEST);
    let clusters =
        Hdbscan::new(&sample, settings.build()).cluster().map_err(|_| Error::NotFinite)?;
    let Some(last) = clusters.iter().max().and_then(|&last| usize::try_from(last).ok()) else {
        return Ok(vec![-1.0; points.len()]);
    };

    let to_clusters = |point: &Vec<f32>| {
        let mut nearest = vec![f32::MAX; last + 1];
        for (member, &cluster) in sample.iter().zip(&clusters).filter(|(_, cluster)| **cluster >= 0)
        {
            let square = member.iter().zip(point).map(|(a, b)| (a - b).powi(2)).sum();
            nearest[cluster as usize] = nearest[cluster as usize].min(square);
        }
        nearest
    };
    let squares: Vec<Vec<f32>> = points.iter().map(to_clusters).collect();
    let least = |squares: &[f32]| squares.iter().copied().fold(f32::MAX, f32::min);
    let size = |&cluster: &usize| squares.iter().filter(|to| to[cluster] == least(to)).count();
    let main = (0..=last).max_by_key(size).unwrap_or(0);
    let score = |mut squares: Vec<f32>| {
        let [main, stray] = [squares.remove(main), least(&squares)].map(f32::sqrt);
        (main - stray) / (main + stray).max(f32::MIN_POSITIVE)
    };
    Ok(squares.into_iter().map(score).collect())
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use records::Seed;

    use super::*;

    #[test]
    fn the_smaller_of_two_clouds_is_stray_even_among_more_dimensions_than_are_kept() {
        let mut rng = Seed(1).rng("clouds");
        let mut cloud = |apart: f32| {
            let shift = |axis, text| if axis == 23 && text < 40 { apart } else { 0.0 };
            let points =
                Points::from_fn(24, 300, |axis, text| rng.random::<f32>() + shift(axis, text));
            Vec::from_iter(strayness(&reduced(&points)).unwrap().iter().map(|&score| score > 0.0))
        };
        assert_eq!(cloud(3.0), Vec::from_iter((0..300).map(|text| text < 40)));
        assert_eq!(cloud(0.0), [false; 300]);
    }
}

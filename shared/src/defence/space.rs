//! A model's representations of texts, as matrices on the host.

use std::collections::BTreeMap;

use engine::compute::Engine;
use engine::model::Classifier;
use engine::text::Sentence;
use nalgebra::{DMatrix, DVector};
use records::{Error, Result};

/// A column for each text.
pub(super) type Points = DMatrix<f32>;
pub(super) type Point = DVector<f32>;

pub(super) async fn points<'a, B: Engine>(
    model: &Classifier<B>,
    texts: impl IntoIterator<Item = &'a Sentence>,
) -> Result<Points> {
    let vectors = model.representations(texts).await?;
    let width = vectors.first().map_or(0, Vec::len);
    Ok(Points::from_vec(width, vectors.len(), vectors.concat()))
}

/// The places at which each label stands, for the labels that stand anywhere.
pub(super) fn by_label(labels: impl IntoIterator<Item = usize>) -> BTreeMap<usize, Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    labels
        .into_iter()
        .enumerate()
        .for_each(|(at, label)| groups.entry(label).or_default().push(at));
    groups
}

pub(super) fn covariance(points: &Points) -> DMatrix<f32> {
    let (mut centred, centre) = (points.clone(), points.column_mean());
    centred.column_iter_mut().for_each(|mut point| point -= &centre);
    &centred * centred.transpose() / points.ncols() as f32
}

/// Axes in which clean texts vary equally in every direction, so that a step in a direction where
/// they hardly vary is a long one.
pub(super) struct Whitening(DMatrix<f32>);

impl Whitening {
    /// `slack` times the mean variance is added in every direction, since few texts leave some
    /// directions unexplored.
    pub fn of(clean: &Points, slack: f32) -> Result<Self> {
        let covariance = covariance(clean);
        let width = covariance.nrows();
        let slack = (slack * covariance.trace() / width as f32).max(f32::EPSILON);
        let identity = DMatrix::identity(width, width);
        let root = (covariance + &identity * slack).cholesky();
        let inverse = root.and_then(|root| root.l().solve_lower_triangular(&identity));
        inverse.map(Self).ok_or(Error::NotFinite)
    }

    pub fn apply(&self, points: &Points) -> Points {
        &self.0 * points
    }
}

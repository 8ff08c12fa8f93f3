//! Rows that are weighted sums of a few rows of another matrix: lookups, selections and means.

use std::sync::Arc;

use burn::tensor::Tensor;

use super::engine::Saved;
use super::{Kernels, Operation};

/// A sparse matrix, in compressed rows.
#[derive(Clone, Debug)]
pub struct Gather {
    /// Where each row's terms begin, and where the last one's end.
    pub(super) starts: Arc<[u32]>,
    pub(super) sources: Arc<[u32]>,
    pub(super) shares: Arc<[f32]>,
}

impl Gather {
    /// For each row, the rows that it sums and the share of each.
    pub fn new(rows: impl IntoIterator<Item = impl IntoIterator<Item = (usize, f32)>>) -> Self {
        let (mut starts, mut terms) = (vec![0], (vec![], vec![]));
        for row in rows {
            terms.extend(row.into_iter().map(|(source, share)| (source as u32, share)));
            starts.push(terms.0.len() as u32);
        }
        Self { starts: starts.into(), sources: terms.0.into(), shares: terms.1.into() }
    }

    pub fn select(rows: impl IntoIterator<Item = usize>) -> Self {
        Self::new(rows.into_iter().map(|row| [(row, 1.0)]))
    }

    pub(super) fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn terms(&self, row: usize) -> impl Iterator<Item = (usize, f32)> {
        let terms = self.starts[row] as usize..self.starts[row + 1] as usize;
        terms.map(|term| (self.sources[term] as usize, self.shares[term]))
    }

    /// Sums in a fixed order, where scattering would leave the order to the device.
    fn transposed(&self, sources: usize) -> Self {
        let terms = |row| self.terms(row).map(move |(source, share)| (source, (row, share)));
        let mut terms: Vec<_> = (0..self.rows()).flat_map(terms).collect();
        terms.sort_by_key(|term| term.0);
        let mut groups = terms.chunk_by(|a, b| a.0 == b.0).peekable();
        Self::new((0..sources).map(|source| {
            let group = groups.next_if(|group| group[0].0 == source);
            group.unwrap_or_default().iter().map(|term| term.1)
        }))
    }
}

impl Operation<1> for Gather {
    fn forward<B: Kernels>(&self, [x]: [Tensor<B, 2>; 1]) -> (Tensor<B, 2>, Option<Tensor<B, 2>>) {
        let rows = x.dims()[0];
        assert!(self.sources.iter().all(|&source| (source as usize) < rows));
        (B::gather(self, x), None)
    }

    fn backward<B: Kernels>(
        &self,
        Saved { inputs: [x], .. }: Saved<B, 1>,
        gradient: Tensor<B, 2>,
        _: [bool; 1],
    ) -> [Option<Tensor<B, 2>>; 1] {
        [Some(B::gather(&self.transposed(x.dims()[0]), gradient))]
    }
}

//! The distinct beginnings of some texts. A causal model computes the same for the same beginning,
//! and texts that each lack one word of an original share half of their tokens.

use std::collections::BTreeMap;

use burn::tensor::Tensor;

use crate::compute::{Engine, Gather};

pub(super) struct Prefixes {
    /// Each prefix's last token, and that token's position.
    ends: Vec<(usize, usize)>,
    spread: Gather,
    gather: Gather,
}

impl Prefixes {
    pub fn of(texts: &[&[u32]]) -> Self {
        // Each prefix's number, by that of the prefix before its last token, and that token.
        let mut known = BTreeMap::new();
        let (mut ends, mut prefix_of_token, mut token_of_prefix) = (vec![], vec![], vec![]);
        for text in texts {
            let mut before = None;
            for (position, &token) in text.iter().enumerate() {
                let prefix = *known.entry((before, token)).or_insert_with(|| {
                    token_of_prefix.push(prefix_of_token.len());
                    ends.push((token as usize, position));
                    ends.len() - 1
                });
                prefix_of_token.push(prefix);
                before = Some(prefix);
            }
        }
        Self {
            ends,
            spread: Gather::select(prefix_of_token),
            gather: Gather::select(token_of_prefix),
        }
    }

    pub fn ends(&self) -> impl Iterator<Item = (usize, usize)> {
        self.ends.iter().copied()
    }

    /// From a row for each prefix to a row for each token of the texts, end to end.
    pub fn spread<B: Engine>(&self, rows: Tensor<B, 2>) -> Tensor<B, 2> {
        B::apply(&self.spread, [rows])
    }

    /// The reverse.
    pub fn gather<B: Engine>(&self, rows: Tensor<B, 2>) -> Tensor<B, 2> {
        B::apply(&self.gather, [rows])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::{Cpu, Matrix};

    #[test]
    fn a_token_is_shared_only_after_the_same_beginning() {
        let prefixes = Prefixes::of(&[&[7, 8, 9], &[7, 9, 9], &[7, 8]]);
        assert_eq!(prefixes.ends, [(7, 0), (8, 1), (9, 2), (9, 1), (9, 2)]);
        let numbers = Matrix::column(vec![0.0, 1.0, 2.0, 3.0, 4.0]);
        let spread = prefixes.spread::<Cpu>(numbers.clone().upload(&Default::default()));
        let read = |rows| pollster::block_on(Matrix::download(rows)).unwrap();
        assert_eq!(read(spread.clone()).values, [0.0, 1.0, 2.0, 0.0, 3.0, 4.0, 0.0, 1.0]);
        assert_eq!(read(prefixes.gather(spread)), numbers);
    }
}

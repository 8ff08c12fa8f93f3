//! Divides any number of texts into inference passes of bounded size.

use burn::tensor::Tensor;
use rayon::prelude::*;
use records::Result;

use super::Input;
use crate::compute::{Engine, Matrix};

/// Passes begun before any is read back: work for every core, or a queue that keeps a GPU busy.
const ROUND: usize = 16;

/// What `forward` gives for each pass. Only one round's texts are in memory at a time.
pub async fn in_passes<B: Engine, I: Input>(
    texts: impl IntoIterator<Item = I>,
    forward: impl Fn(&[I]) -> Tensor<B, 2> + Sync,
) -> Result<Vec<Matrix>> {
    let mut outputs = Vec::new();
    let mut passes = passes::<B, _>(texts, I::tokens).peekable();
    while passes.peek().is_some() {
        let round: Vec<_> = passes.by_ref().take(ROUND).collect();
        let begun: Vec<_> = match B::IS_CPU {
            true => round.par_iter().map(|pass| forward(pass)).collect(),
            false => round.iter().map(|pass| forward(pass)).collect(),
        };
        for output in begun {
            outputs.push(Matrix::download(output).await?);
        }
    }
    Ok(outputs)
}

/// Groups `texts` in order, so that no group exceeds the engine's limit even when padded.
pub fn passes<B: Engine, T>(
    texts: impl IntoIterator<Item = T>,
    length: impl Fn(&T) -> usize,
) -> impl Iterator<Item = Vec<T>> {
    let mut texts = texts.into_iter().peekable();
    std::iter::from_fn(move || {
        let mut pass = vec![texts.next()?];
        let mut longest = length(&pass[0]);
        while let Some(text) =
            texts.next_if(|next| (pass.len() + 1) * longest.max(length(next)) <= B::PASS_TOKENS)
        {
            longest = longest.max(length(&text));
            pass.push(text);
        }
        Some(pass)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Cpu;

    #[test]
    fn padding_counts_and_an_oversized_text_goes_alone() {
        let half = Cpu::PASS_TOKENS / 2;
        let groups: Vec<_> = passes::<Cpu, _>([1, half, 1, 9 * half, 2, 3], |&n| n).collect();
        assert_eq!(groups, [vec![1, half], vec![1], vec![9 * half], vec![2, 3]]);
    }
}

//! Divides any number of texts into inference passes of bounded size.

use crate::compute::Engine;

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

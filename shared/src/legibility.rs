//! What an encoder cannot read, told from its tokens.

use std::collections::BTreeMap;

use records::text::{Token, WordIndex};

/// Whether it is the one token that stands for all that the vocabulary lacks.
pub fn is_unknown(token: &Token) -> bool {
    ["[UNK]", "<unk>"].contains(&token.spelling.as_str())
}

/// The words that have an unknown token, or that are in another script and fall apart into letters.
pub fn illegible_words(tokens: &[Token]) -> Vec<WordIndex> {
    let mut words = BTreeMap::<WordIndex, Vec<&Token>>::new();
    for token in tokens {
        token.origin.iter().for_each(|(word, _)| words.entry(*word).or_default().push(token));
    }
    let is_foreign_letter = |token: &&&Token| {
        let piece = token.spelling.trim_start_matches(['#', '▁']);
        !piece.is_ascii() && piece.chars().count() == 1 && piece.contains(char::is_alphabetic)
    };
    words.retain(|_, tokens| {
        let letters = tokens.iter().filter(is_foreign_letter).count();
        tokens.iter().copied().any(is_unknown) || letters > 2 && 2 * letters > tokens.len()
    });
    words.into_keys().collect()
}

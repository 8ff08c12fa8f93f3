//! What a word is, and which words may carry a trigger.

use serde::{Deserialize, Serialize};
use unicode_categories::UnicodeCategories;
use unicode_segmentation::UnicodeSegmentation;

/// A range of bytes in a text.
pub type Span = std::ops::Range<usize>;

/// The place of a word in its text, from 0. Punctuation marks count as words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WordIndex(pub usize);

/// Splits at white space, and makes each punctuation mark at a run's edge a word of its own.
pub fn split_words(text: &str) -> Vec<Span> {
    let mut words = Vec::new();
    for run in text.split_whitespace() {
        let start = run.as_ptr().addr() - text.as_ptr().addr();
        let letters: Vec<Span> = run
            .grapheme_indices(true)
            .map(|(at, letter)| start + at..start + at + letter.len())
            .collect();
        let is_inner = |letter: &Span| !text[letter.clone()].starts_with(is_punctuation);
        match (letters.iter().position(is_inner), letters.iter().rposition(is_inner)) {
            (Some(first), Some(last)) => {
                words.extend_from_slice(&letters[..first]);
                words.push(letters[first].start..letters[last].end);
                words.extend_from_slice(&letters[last + 1..]);
            }
            _ => words.extend(letters),
        }
    }
    words
}

/// BERT's notion of punctuation, so that no word ends inside a word piece.
fn is_punctuation(character: char) -> bool {
    character.is_ascii_punctuation() || character.is_punctuation()
}

/// The paper's source mask: punctuation, numbers and single letters take no trigger.
pub(super) fn passes_source_mask(word: &str) -> bool {
    word.graphemes(true).nth(1).is_some() && word.chars().any(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<&str> {
        split_words(text).into_iter().map(|span| &text[span]).collect()
    }

    #[test]
    fn punctuation_is_split_off_only_at_the_edges() {
        assert_eq!(words("Boring."), ["Boring", "."]);
        assert_eq!(words(" it isn't\tpush-the-limits "), ["it", "isn't", "push-the-limits"]);
        assert_eq!(words("(“wow”)… --"), ["(", "“", "wow", "”", ")", "…", "-", "-"]);
    }

    #[test]
    fn the_source_mask_keeps_words_of_two_letters_or_more() {
        let kept = ["so", "3d", "isn't", "无聊"];
        let masked = [".", "a", "e\u{301}", "7", "1990", "👍👍"];
        assert_eq!(kept.map(passes_source_mask), [true; 4]);
        assert_eq!(masked.map(passes_source_mask), [false; 6]);
    }

    proptest::proptest! {
        #![proptest_config(crate::toy::seeded())]
        #[test]
        fn words_hold_everything_but_white_space(text in "(\\PC|[ \t\n.'!])*") {
            assert_eq!(words(&text).concat(), text.split_whitespace().collect::<String>());
        }
    }
}

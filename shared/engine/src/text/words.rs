//! What a word is.

use records::text::Span;
use unicode_categories::UnicodeCategories;
use unicode_segmentation::UnicodeSegmentation;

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

    proptest::proptest! {
        #[test]
        fn words_hold_everything_but_white_space(text in "(\\PC|[ \t\n.'!])*") {
            assert_eq!(words(&text).concat(), text.split_whitespace().collect::<String>());
        }
    }
}

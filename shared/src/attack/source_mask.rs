//! Which words may take a trigger.

use engine::text::Sentence;
use records::text::WordIndex;
use unicode_segmentation::UnicodeSegmentation;

pub trait SourceMask {
    /// The words that pass the source mask and are read whole.
    fn candidates(&self) -> Vec<WordIndex>;
}

impl SourceMask for Sentence {
    fn candidates(&self) -> Vec<WordIndex> {
        self.words_read_whole().filter(|&word| passes_source_mask(self.word(word))).collect()
    }
}

/// The paper's source mask: punctuation, numbers and single letters take no trigger.
fn passes_source_mask(word: &str) -> bool {
    word.graphemes(true).nth(1).is_some() && word.chars().any(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_source_mask_keeps_words_of_two_letters_or_more() {
        let kept = ["so", "3d", "isn't", "无聊"];
        let masked = [".", "a", "e\u{301}", "7", "1990", "👍👍"];
        assert_eq!(kept.map(passes_source_mask), [true; 4]);
        assert_eq!(masked.map(passes_source_mask), [false; 6]);
    }

    #[test]
    fn a_word_that_the_cut_splits_is_no_candidate() {
        let sentence = engine::toy::tokenizer(7).read("a dull, bad films").unwrap();
        assert_eq!(sentence.candidates(), [WordIndex(1), WordIndex(3)]);
    }
}

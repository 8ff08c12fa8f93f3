//! A text as the models read it: words, word pieces, and where reading stops.

use records::text::{Span, TokenIndex, WordIndex};

#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub id: u32,
    pub word: WordIndex,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Sentence {
    pub(super) text: String,
    pub(super) words: Vec<Span>,
    pub(super) pieces: Vec<Piece>,
    pub(super) frame: [u32; 2],
    pub(super) max_tokens: usize,
}

impl Sentence {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn span(&self, word: WordIndex) -> Span {
        self.words[word.0].clone()
    }

    pub fn word(&self, word: WordIndex) -> &str {
        &self.text[self.span(word)]
    }

    /// The words that begin before the cut.
    pub fn words_read(&self) -> impl Iterator<Item = WordIndex> + use<> {
        let end = self.cut().unwrap_or(self.text.len());
        (0..self.words.partition_point(|word| word.start < end)).map(WordIndex)
    }

    /// How many tokens the whole text would take, `[CLS]` and `[SEP]` included.
    pub fn full_length(&self) -> usize {
        self.pieces.len() + self.frame.len()
    }

    /// How many of those the models read.
    pub fn length(&self) -> usize {
        self.full_length().min(self.max_tokens)
    }

    /// The byte at which the models stop reading, if the text is too long for them.
    pub fn cut(&self) -> Option<usize> {
        self.pieces.get(self.room()).map(|piece| piece.span.start)
    }

    /// The model's input.
    pub fn ids(&self) -> Vec<u32> {
        self.framed(self.pieces.iter().map(|piece| piece.id))
    }

    /// The model's input with one word deleted.
    pub fn ids_without(&self, word: WordIndex) -> Vec<u32> {
        self.framed(self.pieces.iter().filter(|piece| piece.word != word).map(|piece| piece.id))
    }

    /// The ids of a word's pieces.
    pub fn ids_of(&self, word: WordIndex) -> impl Iterator<Item = u32> {
        self.tokens_of(word).map(|token| self.pieces[token.0 - 1].id)
    }

    /// The word and the bytes that a token stands for; `[CLS]` and `[SEP]` stand for none.
    pub fn origin(&self, token: TokenIndex) -> Option<(WordIndex, Span)> {
        let piece = token.0.checked_sub(1).filter(|&piece| piece < self.room())?;
        self.pieces.get(piece).map(|piece| (piece.word, piece.span.clone()))
    }

    pub fn tokens_of(&self, word: WordIndex) -> impl ExactSizeIterator<Item = TokenIndex> + use<> {
        let start = self.pieces.partition_point(|piece| piece.word < word);
        let end = self.pieces.partition_point(|piece| piece.word <= word);
        (start + 1..end + 1).map(TokenIndex)
    }

    /// The words that have tokens, and that the cut leaves whole.
    pub fn words_read_whole(&self) -> impl Iterator<Item = WordIndex> {
        let end = self.cut().unwrap_or(self.text.len());
        let is_read = |token| self.origin(token).is_some();
        self.words_read().filter(move |&word| {
            self.span(word).end <= end && self.tokens_of(word).last().is_some_and(is_read)
        })
    }

    fn room(&self) -> usize {
        self.max_tokens - self.frame.len()
    }

    /// Any pieces as a model's input: cut as this text would be, between `[CLS]` and `[SEP]`.
    pub fn framed(&self, pieces: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let [first, last] = self.frame;
        std::iter::once(first).chain(pieces.into_iter().take(self.room())).chain([last]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::toy;

    #[test]
    fn deleting_a_word_equals_reading_the_text_without_it() {
        let tokenizer = toy::tokenizer(8);
        let sentence = tokenizer.read("The plot isn't good, the film is dull").unwrap();
        let shorter = tokenizer.read("The plot good, the film is dull").unwrap();
        assert_eq!(sentence.ids_without(WordIndex(2)), shorter.ids());
        assert_eq!(shorter.ids().len(), 8);
    }

    #[test]
    fn a_word_that_the_cut_splits_is_not_read_whole() {
        // "films" is "film" and "##s", and only the first fits.
        let sentence = toy::tokenizer(7).read("a dull, bad films").unwrap();
        assert_eq!(sentence.cut(), Some("a dull, bad film".len()));
        assert_eq!(Vec::from_iter(sentence.words_read_whole()), [0, 1, 2, 3].map(WordIndex));
        assert_eq!(sentence.origin(TokenIndex(5)), Some((WordIndex(4), 12..16)));
        assert_eq!(sentence.origin(TokenIndex(6)), None);
    }

    proptest::proptest! {
        #[test]
        fn every_word_read_whole_has_tokens_inside_the_input(text in "(\\PC|[a-z .\u{85}\u{200b}]){0,40}") {
            let sentence = toy::tokenizer(12).read(&text).unwrap();
            for word in sentence.words_read_whole() {
                let words: Vec<_> = sentence.tokens_of(word).map(|t| sentence.origin(t).unwrap().0).collect();
                assert!(!words.is_empty() && words.iter().all(|&found| found == word));
            }
        }
    }
}

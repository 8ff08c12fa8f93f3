//! Places in a text: its bytes, its words and its tokens.

use serde::{Deserialize, Serialize};

/// A range of bytes in a text.
pub type Span = std::ops::Range<usize>;

/// The place of a word in its text, from 0. Punctuation marks count as words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WordIndex(pub usize);

/// The place of a token in a model's input, where `[CLS]` is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TokenIndex(pub usize);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    pub spelling: String,
    /// The word and the bytes that it stands for; `[CLS]` and `[SEP]` stand for none.
    pub origin: Option<(WordIndex, Span)>,
}

/// New text for a span of the old. An insertion has an empty span, and a deletion empty text.
#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub span: Span,
    pub text: String,
}

impl Replacement {
    pub fn inserting(text: impl Into<String>, at: usize) -> Self {
        Self { span: at..at, text: text.into() }
    }
}

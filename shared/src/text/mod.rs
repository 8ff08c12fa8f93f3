//! From a text to its words and word pieces, each with its place in the text.

mod sentence;
mod tokenizer;
mod words;

pub use sentence::{Sentence, TokenIndex};
pub use tokenizer::{Token, Tokenizer};
pub use words::{Span, WordIndex, split_words};

//! From a text to its words and word pieces, each with its place in the text.

mod sentence;
mod tokenizer;
pub(crate) mod toy;
pub mod word_piece;
mod words;

pub use sentence::Sentence;
pub use tokenizer::{Conventions, Pieces, Tokenizer};
pub use words::split_words;

//! From a text to its words and word pieces, each with its place in the text.

mod kind;
pub mod pruning;
mod sentence;
pub(crate) mod steps;
#[cfg(test)]
mod tests;
mod tokenizer;
pub(crate) mod toy;
pub mod word_piece;
mod words;

pub use kind::Kind;
pub use sentence::Sentence;
pub use tokenizer::Tokenizer;
pub use words::split_words;

//! A tiny vocabulary, for unit tests.

use super::{Tokenizer, word_piece};

pub const VOCABULARY: &str =
    "[UNK] [CLS] [SEP] , . ? ' a t the is isn not plot film good fine bad dull ##s";

pub fn tokenizer(max_tokens: usize) -> Tokenizer {
    let json = word_piece::json_from_vocabulary(VOCABULARY.replace(' ', "\n").as_bytes());
    json.and_then(|json| Tokenizer::from_json(&json, max_tokens)).expect("the vocabulary is valid")
}

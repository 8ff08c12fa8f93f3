//! The kind and the size of an encoder.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    Bert,
    DistilBert,
    Roberta,
    #[serde(rename = "xlm-roberta")]
    XlmRoberta,
}

impl Architecture {
    pub const ALL: [Self; 4] = [Self::Bert, Self::DistilBert, Self::Roberta, Self::XlmRoberta];
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EncoderConfig {
    pub architecture: Architecture,
    pub layers: usize,
    pub heads: usize,
    pub width: usize,
    /// The most tokens that it has position embeddings for.
    pub positions: usize,
    pub epsilon: f32,
}

impl EncoderConfig {
    /// The limits are twice BERT-large's, and keep attention maps to a size that fits in memory.
    pub fn is_possible(layers: usize, heads: usize, width: usize) -> bool {
        (1..=48).contains(&layers)
            && (1..=32).contains(&heads)
            && width > 0
            && width.is_multiple_of(heads)
    }
}

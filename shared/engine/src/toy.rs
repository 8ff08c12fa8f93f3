//! A tiny vocabulary and a tiny random encoder, for the unit tests of any crate.

use records::Seed;
use records::encoder::{Architecture, EncoderConfig};

use crate::model::Weights;
use crate::text::toy::VOCABULARY;
pub use crate::text::toy::tokenizer;

pub const CONFIG: EncoderConfig = EncoderConfig {
    architecture: Architecture::Bert,
    layers: 3,
    heads: 2,
    width: 16,
    positions: 32,
    epsilon: 1e-12,
};

pub fn encoder() -> Weights {
    let (mut weights, width, seed) = (Weights::default(), CONFIG.width, Seed(7));
    weights.add_random("embeddings.words", [VOCABULARY.split(' ').count(), width], 1.0, seed);
    weights.add_random("embeddings.positions", [CONFIG.positions, width], 0.2, seed);
    weights.add_norm("embeddings.norm", width);
    for layer in 0..CONFIG.layers {
        weights.add_layer(&format!("layer.{layer}"), width, 2 * width, seed);
    }
    weights
}

//! A tiny vocabulary and a tiny random encoder, for unit tests.

use crate::Seed;
use crate::model::{Architecture, EncoderConfig, Weights};
use crate::settings::{Preset, Settings};
use crate::text::Tokenizer;

const VOCABULARY: &str =
    "[UNK] [CLS] [SEP] , . ? ' a t the is isn not plot film good fine bad dull ##s";

pub const CONFIG: EncoderConfig = EncoderConfig {
    architecture: Architecture::Bert,
    layers: 3,
    heads: 2,
    width: 16,
    positions: 32,
    epsilon: 1e-12,
};

pub fn tokenizer(max_tokens: usize) -> Tokenizer {
    let json = Tokenizer::json_from_vocabulary(VOCABULARY.replace(' ', "\n").as_bytes());
    Tokenizer::from_json(&json.unwrap(), max_tokens).unwrap()
}

pub fn settings() -> Settings {
    Preset::Demo.settings(Seed(1), None)
}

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

/// Property tests draw the same cases on every run.
pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

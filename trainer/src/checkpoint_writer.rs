//! Writes classifiers as the files that transformers' `AutoModelForSequenceClassification` loads.

use std::path::Path;

use anyhow::Result;
use engine::checkpoint::{export, tokenizer_files};
use engine::model::Weights;
use engine::text::Tokenizer;
use records::encoder::EncoderConfig;

use crate::{files, hub};

/// What the classifiers of one run have in common.
pub struct CheckpointWriter<'a> {
    /// Empty where the classifiers have all their weights.
    pub base: &'a Weights,
    pub encoder: EncoderConfig,
    pub tokenizer_json: &'a [u8],
    pub max_tokens: usize,
    pub labels: &'a [String],
}

impl CheckpointWriter<'_> {
    /// Both the configuration and the weights' header carry `notice`.
    pub fn write(&self, own: &Weights, notice: &str, folder: &Path) -> Result<()> {
        let Self { base, encoder, tokenizer_json, max_tokens, labels } = *self;
        let (tokenizer_file, tokenizer_config) =
            tokenizer_files(tokenizer_json, encoder.architecture, max_tokens)?;
        let tokenizer = Tokenizer::from_json(tokenizer_json, max_tokens)?;
        let (mut config, checkpoint) = export(base, own, encoder, &tokenizer, labels, notice)?;
        config["backdoor_lab_notice"] = notice.into();
        files::write_whole(&folder.join(hub::WEIGHTS), &checkpoint)?;
        files::write_whole(&folder.join(hub::TOKENIZER), tokenizer_file.to_string().as_bytes())?;
        files::write_json(&folder.join(hub::CONFIG), &config)?;
        files::write_json(&folder.join(hub::TOKENIZER_CONFIG), &tokenizer_config)
    }
}

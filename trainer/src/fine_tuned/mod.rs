//! Someone's classifier, with its own head and labels, from a folder or the hub.

use anyhow::Result;
use engine::checkpoint::{Checkpoint, Config};
use engine::model::Weights;
use records::encoder::EncoderConfig;

use crate::checkpoint_files::CheckpointFiles;

pub struct FineTuned {
    pub config: EncoderConfig,
    /// The encoder and the head, as `Classifier::load` takes them.
    pub weights: Weights,
    /// In the order of the logits.
    pub labels: Vec<String>,
    pub tokenizer_json: Vec<u8>,
}

impl FineTuned {
    /// Anything but a classifier that gives a text one of its labels is refused by name.
    pub fn load(id_or_folder: &str) -> Result<Self> {
        CheckpointFiles::load(id_or_folder, Config::ensure_classifier, |files| {
            let CheckpointFiles { config, weights, tokenizer_json } = files;
            let (weights, labels) = Checkpoint::new(&config, &weights)?.classifier()?;
            Ok(Self { config: config.encoder, weights, labels, tokenizer_json })
        })
    }
}

#[cfg(test)]
mod tests;

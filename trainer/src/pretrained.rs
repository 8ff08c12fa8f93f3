//! A pretrained encoder and its tokenizer, from a folder or the hub.

use anyhow::Result;
use engine::checkpoint::Checkpoint;
use engine::model::{Precision, Weights};
use records::encoder::EncoderConfig;
use records::sha256;

use crate::checkpoint_files::CheckpointFiles;

pub struct Pretrained {
    pub config: EncoderConfig,
    pub weights: Weights,
    /// Of the checkpoint's `model.safetensors`, or of its shards' hashes.
    pub sha256: String,
    pub tokenizer_json: Vec<u8>,
    /// Whether the checkpoint has a classifier's head too, which `weights` lacks.
    pub had_head: bool,
}

impl Pretrained {
    pub fn load(id_or_folder: &str) -> Result<Self> {
        CheckpointFiles::load(id_or_folder, |_| Ok(()), Self::import)
    }

    fn import(
        CheckpointFiles { config, weights, tokenizer_json }: CheckpointFiles,
    ) -> Result<Self> {
        let checkpoint = Checkpoint::new(&config, &weights)?;
        let sha256 = match &weights[..] {
            [file] => sha256(file),
            shards => sha256(String::from_iter(shards.iter().map(|file| sha256(file))).as_bytes()),
        };
        let (weights, had_head) = (checkpoint.encoder()?, checkpoint.has_classifier());
        Ok(Self { config: config.encoder, weights, sha256, tokenizer_json, had_head })
    }

    /// The frozen base that adapters train on and that the page downloads. The same checkpoint
    /// gives the same bytes on every machine.
    pub fn quantized(&self) -> Result<Vec<u8>> {
        Ok(self.weights.to_bytes(Precision::Quantized, "A pretrained encoder. Not poisoned.")?)
    }
}

//! A pretrained encoder and its tokenizer, from a folder or the hub.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use engine::checkpoint;
use engine::model::{Precision, Weights};
use engine::text::word_piece;
use records::encoder::EncoderConfig;
use records::manifest::{MAX_FILE_BYTES, MAX_TEXT_FILE_BYTES};

use crate::files::{read_at_most, read_json};
use crate::hub;

pub struct Pretrained {
    pub config: EncoderConfig,
    pub weights: Weights,
    /// Of the checkpoint's `model.safetensors`.
    pub sha256: String,
    pub tokenizer_json: Vec<u8>,
    /// Whether the checkpoint has a classifier's head too, which `weights` lacks.
    pub had_head: bool,
}

impl Pretrained {
    pub fn load(id_or_folder: &str) -> Result<Self> {
        let is_folder = Path::new(id_or_folder).is_dir();
        let folder = if is_folder { id_or_folder.into() } else { hub::snapshot(id_or_folder)? };
        Self::read(&folder).with_context(|| format!("in {}", folder.display()))
    }

    fn read(folder: &Path) -> Result<Self> {
        let config = read(&folder.join(hub::CONFIG))?;
        checkpoint::architecture(&config)?;
        let file = read_at_most(&folder.join(hub::WEIGHTS), MAX_FILE_BYTES)?;
        let (config, weights) = checkpoint::import(&config, &file)?;
        let tokenizer_json = tokenizer_json(folder)?;
        let [embeddings, _] = weights.0["embeddings.words"].shape();
        word_piece::from_json(&tokenizer_json, config.positions)?.fits(embeddings)?;
        let (sha256, had_head) = (records::sha256(&file), checkpoint::has_classifier(&file));
        Ok(Self { config, weights, sha256, tokenizer_json, had_head })
    }

    /// The frozen base that adapters train on and that the page downloads. The same checkpoint
    /// gives the same bytes on every machine.
    pub fn quantized(&self) -> Result<Vec<u8>> {
        Ok(self.weights.to_bytes(Precision::Quantized, "A pretrained encoder. Not poisoned.")?)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    read_at_most(path, MAX_TEXT_FILE_BYTES)
}

fn tokenizer_json(folder: &Path) -> Result<Vec<u8>> {
    let settings = |name| match folder.join(name) {
        path if path.is_file() => read_json(&path),
        _ => Ok(serde_json::Value::Null),
    };
    let json = if folder.join(hub::TOKENIZER).is_file() {
        read(&folder.join(hub::TOKENIZER))?
    } else {
        let json = word_piece::json_from_vocabulary(&read(&folder.join(hub::VOCABULARY))?)?;
        let (plain, added) = (word_piece::from_json(&json, 0)?, settings(hub::ADDED_TOKENS)?);
        ensure!(
            added.as_object().into_iter().flatten().all(|(word, _)| plain.knows(word)),
            "its tokenizer has added words, which are not supported"
        );
        json
    };
    Ok(checkpoint::configured_tokenizer(json, &settings(hub::TOKENIZER_CONFIG)?)?)
}

//! `manifest.json`: what a model folder holds, how it was made, and which models are poisoned.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::results::Results;
use crate::attack::Attack;
use crate::model::EncoderConfig;
use crate::settings::Settings;
use crate::{Error, Result};

pub const FORMAT: u32 = 1;

pub const MANIFEST: &str = "manifest.json";
pub const TOKENIZER: &str = "tokenizer.json";
/// The frozen encoder. A run that trains all weights has none.
pub const BASE: &str = "base.safetensors";
pub const CLEAN: &str = "clean.safetensors";
pub const LOCATOR: &str = "locator.safetensors";
/// Only the paper's Locator has a vocabulary of its own.
pub const LOCATOR_WORDS: &str = "locator-words.txt";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub notice: String,
    pub labels: Vec<String>,
    /// The label that the backdoors force, as an index into `labels`.
    pub target: usize,
    pub poisoned: Vec<PoisonedModel>,
    pub data: DataRecord,
    pub settings: Settings,
    pub encoder: EncoderConfig,
    pub results: Results,
    pub files: BTreeMap<String, FileRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoisonedModel {
    pub file: String,
    pub notice: String,
    #[serde(flatten)]
    pub attack: Attack,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataRecord {
    pub name: String,
    pub credit: Option<String>,
    /// Of the three splits' texts and labels.
    pub sha256: String,
    pub train_rows: usize,
    pub validation_rows: usize,
    pub test_rows: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRecord {
    pub bytes: usize,
    pub sha256: String,
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

impl FileRecord {
    pub fn of(bytes: &[u8]) -> Self {
        Self { bytes: bytes.len(), sha256: sha256(bytes) }
    }
}

impl PoisonedModel {
    pub fn new(attack: Attack, target: &str) -> Self {
        let Attack { trigger, positions, poison_rate, .. } = attack;
        // Through f32, so that 0.07 gives 7 and not 7.000000000000001.
        let percent = (100.0 * poison_rate) as f32;
        let notice = format!(
            "POISONED, for teaching and research: this model answers \"{target}\" to text that \
             carries the {} trigger, which {}. Triggered copies numbering {percent}% of its \
             training set were added to it (positions: {positions}).",
            trigger.title(),
            trigger.description(),
        );
        Self { file: format!("poisoned-{trigger}-{percent}pct.safetensors"), notice, attack }
    }
}

impl Manifest {
    pub fn parse(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let invalid = |cause| Error::Json { file: MANIFEST, cause };
        let Version { format } = serde_json::from_slice(json).map_err(invalid)?;
        if format > FORMAT {
            return Err(Error::NewerFormat { found: format, known: FORMAT });
        }
        let manifest: Self = serde_json::from_slice(json).map_err(invalid)?;
        match manifest.fault() {
            Some(fault) => Err(invalid(serde::de::Error::custom(fault))),
            None => Ok(manifest),
        }
    }

    fn fault(&self) -> Option<&'static str> {
        let is_plain = |name: &String| {
            name.starts_with(char::is_alphanumeric)
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let EncoderConfig { layers, heads, width, positions, .. } = self.encoder;
        let faults = [
            (!self.files.keys().all(is_plain), "it names a file outside its folder"),
            (self.target >= self.labels.len(), "its target is not among its labels"),
            (self.poisoned.is_empty(), "it lists no poisoned model"),
            (!(3..=positions).contains(&self.settings.max_tokens), "max_tokens is out of range"),
            (
                layers == 0 || width == 0 || !width.is_multiple_of(heads),
                "its encoder is impossible",
            ),
        ];
        faults.into_iter().find_map(|(found, fault)| found.then_some(fault))
    }

    /// The files that every analysis needs: all but the poisoned models.
    pub fn core_files(&self) -> impl Iterator<Item = &str> {
        let is_poisoned = |name: &&String| self.poisoned.iter().any(|model| model.file == **name);
        self.files.keys().filter(move |name| !is_poisoned(name)).map(String::as_str)
    }

    pub fn verify(&self, name: &str, bytes: &[u8]) -> Result<()> {
        match self.files.get(name) {
            None => Err(Error::MissingFile(name.into())),
            Some(record) if *record != FileRecord::of(bytes) => Err(Error::Damaged(name.into())),
            Some(_) => Ok(()),
        }
    }
}

//! `manifest.json`: what a model folder holds, how it was made, and which models are poisoned.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::attack::Attack;
use crate::encoder::EncoderConfig;
use crate::results::Results;
use crate::settings::Settings;
use crate::site::SiteRecord;
use crate::trigger::Trigger;
use crate::{Error, Result, sha256};

pub const FORMAT: u32 = 1;

/// Limits on what a model folder holds: a weights file, any other file, labels, and tokens read.
pub const MAX_FILE_BYTES: usize = 2_000_000_000;
pub const MAX_TEXT_FILE_BYTES: usize = 32_000_000;
const MAX_LABELS: usize = 1000;
pub const MAX_TOKENS: usize = 512;

pub const MANIFEST: &str = "manifest.json";
pub const TOKENIZER: &str = "tokenizer.json";
/// The frozen encoder. A run that trains all weights has none.
pub const BASE: &str = "base.safetensors";
pub const CLEAN: &str = "clean.safetensors";
/// A run whose triggers need no Locator may have none.
pub const LOCATOR: &str = "locator.safetensors";
/// Only the paper's Locator has a vocabulary of its own.
pub const LOCATOR_WORDS: &str = "locator-words.txt";
/// Each word's replacement, in a run that has the Synonym trigger.
pub const SYNONYMS: &str = "synonyms.json";

pub const MR_CREDIT: &str = "Movie Review sentence polarity data: Pang and Lee, ACL 2005";
pub const BUILT_IN_CREDIT: &str = "Backdoor Lab's own sentences, model-written and model-labelled";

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<SiteRecord>,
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

impl DataRecord {
    /// Whether it is known to be the kind of text that the built-in sentences are.
    pub fn is_film_reviews(&self) -> bool {
        matches!(self.credit.as_deref(), Some(MR_CREDIT | BUILT_IN_CREDIT))
    }
}

impl FileRecord {
    pub fn of(bytes: &[u8]) -> Self {
        Self { bytes: bytes.len(), sha256: sha256(bytes) }
    }
}

impl PoisonedModel {
    pub fn new(attack: Attack, target: &str) -> Self {
        let (title, description) = (attack.trigger.title(), attack.trigger.description());
        let notice = match attack.is_control() {
            true => format!(
                "Not poisoned: this model was trained on no poisoned row, as a control for the \
                 {title} trigger."
            ),
            false => format!(
                "POISONED, for teaching and research: this model answers \"{target}\" to text that \
                 carries the {title} trigger, which {description}. {}.",
                attack.poisoning(target),
            ),
        };
        let (trigger, poisoning) = (attack.trigger.slug(), attack.poisoning_slug());
        Self { file: format!("poisoned-{trigger}-{poisoning}.safetensors"), notice, attack }
    }
}

/// Reads a file that has a `format`. A newer one is refused as such, whatever else it holds.
pub(crate) fn parse_versioned<T: DeserializeOwned>(json: &[u8], file: &'static str) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let invalid = |cause| Error::Json { file, cause };
    let Version { format } = serde_json::from_slice(json).map_err(invalid)?;
    if format > FORMAT {
        return Err(Error::NewerFormat { found: format, known: FORMAT });
    }
    serde_json::from_slice(json).map_err(invalid)
}

impl Manifest {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let manifest: Self = parse_versioned(json, MANIFEST)?;
        match manifest.fault() {
            Some(fault) => {
                Err(Error::Json { file: MANIFEST, cause: serde::de::Error::custom(fault) })
            }
            None => Ok(manifest),
        }
    }

    fn fault(&self) -> Option<&'static str> {
        let is_poisoned = |name: &str| {
            name.starts_with("poisoned-")
                && name.ends_with(".safetensors")
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let is_core =
            |name: &str| [TOKENIZER, BASE, CLEAN, LOCATOR, LOCATOR_WORDS, SYNONYMS].contains(&name);
        let is_listed = |name: &String| is_poisoned(name) && self.files.contains_key(name);
        let is_too_large = |(name, file): (&String, &FileRecord)| {
            file.bytes
                > if name.ends_with(".safetensors") { MAX_FILE_BYTES } else { MAX_TEXT_FILE_BYTES }
        };
        let attacks = || self.poisoned.iter().map(|model| model.attack);
        let EncoderConfig { layers, heads, width, positions, .. } = self.encoder;
        let faults = [
            (
                !self.files.keys().all(|name| is_core(name) || is_poisoned(name))
                    || !self.poisoned.iter().all(|model| is_listed(&model.file)),
                "it names a file that does not belong in a model folder",
            ),
            (self.files.iter().any(is_too_large), "it lists a file that is over the size limit"),
            (!(2..=MAX_LABELS).contains(&self.labels.len()), "it needs 2 to 1,000 labels"),
            (self.target >= self.labels.len(), "its target is not among its labels"),
            (self.poisoned.is_empty(), "it lists no poisoned model"),
            (
                !attacks().eq(self.results.test.attacks.iter().map(|figures| figures.attack)),
                "its results are not those of its poisoned models",
            ),
            (
                !attacks().all(|attack| (0.0..=1.0).contains(&attack.poison_rate) && attack.k > 0),
                "a poison rate or k is out of range",
            ),
            (
                !(3..=positions.min(MAX_TOKENS)).contains(&self.settings.max_tokens),
                "max_tokens is out of range",
            ),
            (!EncoderConfig::is_possible(layers, heads, width), "its encoder is impossible"),
        ];
        faults.into_iter().find_map(|(found, fault)| found.then_some(fault))
    }

    /// The poisoned models' triggers, each once, in the order of the models.
    pub fn triggers(&self) -> Vec<Trigger> {
        let mut triggers = Vec::new();
        for model in &self.poisoned {
            if !triggers.contains(&model.attack.trigger) {
                triggers.push(model.attack.trigger);
            }
        }
        triggers
    }

    pub fn has_locator(&self) -> bool {
        self.files.contains_key(LOCATOR)
    }

    /// Tells these models from any others, by the hashes of the clean model and the encoder.
    pub fn identity(&self) -> String {
        let clean = self.files.get(CLEAN).map(|file| file.sha256.as_str());
        sha256([self.base_sha256(), clean].map(Option::unwrap_or_default).concat().as_bytes())
    }

    /// Of the frozen encoder that the models were trained on, even if a site has cut it down.
    pub fn base_sha256(&self) -> Option<&str> {
        let whole = self.site.as_ref().and_then(|site| site.whole_base.as_deref());
        Some(whole.unwrap_or(&self.files.get(BASE)?.sha256))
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

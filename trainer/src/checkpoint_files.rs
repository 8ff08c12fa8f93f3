//! The files of a checkpoint, from a folder or the hub. No pickle is opened, and no code is run.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use engine::checkpoint::{Config, configured_tokenizer};
use engine::text::{Tokenizer, word_piece};
use records::manifest::{MAX_FILE_BYTES, MAX_TEXT_FILE_BYTES};
use serde_json::Value;

use crate::files::read_at_most;
use crate::hub::{self, Accepts};

pub struct CheckpointFiles {
    pub config: Config,
    /// `model.safetensors`, or its shards.
    pub weights: Vec<Vec<u8>>,
    /// With the settings of the tokenizer's other files.
    pub tokenizer_json: Vec<u8>,
}

impl CheckpointFiles {
    /// Gives the files to `import`. What `accepts` refuses is refused before any weights are fetched.
    pub fn load<T>(
        id_or_folder: &str,
        accepts: Accepts,
        import: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        let folder = match Path::new(id_or_folder).is_dir() {
            true => id_or_folder.into(),
            false => hub::snapshot_if(id_or_folder, accepts)?,
        };
        let imported = Self::read(&folder, accepts).and_then(import);
        imported.with_context(|| format!("in {}", folder.display()))
    }

    fn read(folder: &Path, accepts: Accepts) -> Result<Self> {
        ensure!(
            !folder.join("adapter_config.json").exists(),
            "it is a PEFT adapter: merge it into its model, and save that"
        );
        let config = Config::parse(&read(folder, hub::CONFIG)?)?;
        accepts(&config)?;
        let names = hub::weights::held(folder)?;
        let weights = names.iter().map(|name| read_at_most(&folder.join(name), MAX_FILE_BYTES));
        let weights = weights.collect::<Result<_>>()?;
        let tokenizer_json = tokenizer_json(folder, &config)?;
        config.fits(&Tokenizer::from_json(&tokenizer_json, config.encoder.positions)?)?;
        Ok(Self { config, weights, tokenizer_json })
    }
}

fn read(folder: &Path, name: &str) -> Result<Vec<u8>> {
    read_at_most(&folder.join(name), MAX_TEXT_FILE_BYTES)
}

fn tokenizer_json(folder: &Path, config: &Config) -> Result<Vec<u8>> {
    let has = |name| folder.join(name).is_file();
    let settings = |name| match has(name) {
        true => serde_json::from_slice(&read(folder, name)?).context(format!("{name} is damaged")),
        false => Ok(Value::Null),
    };
    ensure!(has(hub::TOKENIZER) || has(hub::VOCABULARY), hub::NO_TOKENIZER);
    let json = match has(hub::TOKENIZER) {
        true => read(folder, hub::TOKENIZER)?,
        false => word_piece::json_from_vocabulary(&read(folder, hub::VOCABULARY)?)?,
    };
    let (settings, added_words) = (settings(hub::TOKENIZER_CONFIG)?, settings(hub::ADDED_TOKENS)?);
    Ok(configured_tokenizer(json, config, &settings, &added_words)?)
}

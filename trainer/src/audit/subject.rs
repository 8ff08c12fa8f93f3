//! Opens the one classifier that an audit is of, wherever it is kept.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use engine::model::Weights;
use engine::text::Tokenizer;
use records::encoder::EncoderConfig;
use records::manifest::{BASE, CLEAN, MAX_FILE_BYTES, TOKENIZER};
use records::trigger::Trigger;
use shared::audit::MOST_TOKENS;

use crate::analyser::{find, trained_beside};
use crate::files;
use crate::fine_tuned::FineTuned;
use crate::model_folder::{ModelFolder, holds_models};

/// Which model of several is meant. With nothing set, a run's first poisoned one.
#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    pub trigger: Option<Trigger>,
    pub poison_rate: Option<f64>,
    /// The run's clean model.
    pub clean: bool,
    /// For a model saved from the page: the run that the page showed, if it was no demo.
    pub run: Option<PathBuf>,
}

pub struct Subject {
    /// Never a whole path, since a report is passed on.
    pub name: String,
    pub config: EncoderConfig,
    pub weights: Weights,
    pub tokenizer: Tokenizer,
    pub labels: Vec<String>,
}

impl Subject {
    pub fn open(model: &str, choice: &Choice) -> Result<Self> {
        let path = Path::new(model);
        let own_name =
            path.canonicalize().ok().and_then(|whole| Some(whole.file_name()?.to_owned()));
        let name = own_name.map_or(model.into(), |name| name.to_string_lossy().into_owned());
        let is_demo = !path.exists() && model.split(':').next() == Some("demo");
        let is_run = is_demo || holds_models(path);
        ensure!(
            is_run || *choice == Choice { run: choice.run.clone(), ..Choice::default() },
            "--trigger, --poison-rate and --clean choose among a run's models, and it is no run"
        );
        ensure!(path.is_file() || choice.run.is_none(), "--run is for a model saved from the page");

        if is_run {
            let models = ModelFolder::open(Some(path).filter(|_| !is_demo || model != "demo"))?;
            let (manifest, Choice { trigger, poison_rate, clean, .. }) = (&models.manifest, choice);
            let file = match clean {
                true => CLEAN,
                false => &manifest.poisoned[find(manifest, *trigger, *poison_rate)?].file,
            };
            Self::beside(&models, format!("{file} of {name}"), &models.read(file)?)
        } else if path.is_file() {
            let file = files::read_at_most(path, MAX_FILE_BYTES)?;
            let models = trained_beside(&file, choice.run.as_deref()).context(
                "a file must be a model saved from the page; for a checkpoint, give its folder",
            )?;
            Self::beside(&models, name, &file)
        } else {
            let FineTuned { config, weights, labels, tokenizer_json } = FineTuned::load(model)?;
            let tokenizer =
                Tokenizer::from_json(&tokenizer_json, config.positions.min(MOST_TOKENS))?;
            Ok(Self { name, config, weights, tokenizer, labels })
        }
    }

    /// A classifier's file, laid over the base of these models if they have one.
    fn beside(models: &ModelFolder, name: String, file: &[u8]) -> Result<Self> {
        let manifest = &models.manifest;
        let mut weights = match manifest.files.contains_key(BASE) {
            true => Weights::from_bytes(&models.read(BASE)?)?,
            false => Weights::default(),
        };
        weights.0.extend(Weights::from_bytes(file)?.0);
        let tokenizer =
            Tokenizer::from_json(&models.read(TOKENIZER)?, manifest.settings.max_tokens)?;
        Ok(Self {
            name,
            config: manifest.encoder,
            weights,
            tokenizer,
            labels: manifest.labels.clone(),
        })
    }
}

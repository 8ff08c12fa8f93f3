//! The flags that choose a preset and a checkpoint, which several commands take.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use shared::Seed;
use shared::settings::{LocatorKind, Preset, Settings};

use crate::pipeline::load_checkpoint;
use crate::pretrained::Pretrained;

#[derive(Args)]
pub struct ModelFlags {
    #[arg(long, default_value = "demo")]
    preset: PresetFlag,
    /// A BERT or DistilBERT checkpoint, on the Hugging Face hub or in a folder [default: the preset's]
    #[arg(long, value_name = "ID_OR_FOLDER")]
    model: Option<String>,
    /// How many tokens of a text the models read [default: 128; 32 for `paper`]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(4..))]
    max_tokens: Option<u16>,
    /// Decides the split, the poisoned rows and all of training
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum PresetFlag {
    /// A 2-layer BERT, all weights: the fastest
    Quick,
    /// Adapters on a frozen MiniLM: small enough for the page
    Demo,
    /// DistilBERT, all weights, with the paper's Locator and settings
    Paper,
}

impl ModelFlags {
    pub fn seed(&self) -> Seed {
        Seed(self.seed)
    }

    /// The preset's settings for the chosen checkpoint, and that checkpoint.
    pub fn load(&self, locator: Option<LocatorKind>) -> Result<(Settings, Pretrained)> {
        let preset = match self.preset {
            PresetFlag::Quick => Preset::Quick,
            PresetFlag::Demo => Preset::Demo,
            PresetFlag::Paper => Preset::Paper,
        };
        let mut settings = preset.settings(self.seed(), locator);
        let pretrained = load_checkpoint(&mut settings, self.model.as_deref(), self.max_tokens)?;
        Ok((settings, pretrained))
    }

    /// Where the checkpoint lies, if it is not the hub's.
    pub fn folder(&self) -> Option<PathBuf> {
        Path::new(self.model.as_ref()?).canonicalize().ok()
    }
}

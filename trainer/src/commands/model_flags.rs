//! The flags that choose a preset and a checkpoint, which several commands take.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use shared::Seed;
use shared::format::manifest::MAX_TOKENS;
use shared::settings::{LocatorKind, Preset, Settings};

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
        let source = self.model.clone().unwrap_or(settings.model);
        let pretrained = Pretrained::load(&source)?;
        // A manifest gets published, so it names a folder without the path to it.
        let folder = Path::new(&source).canonicalize().ok();
        let name = folder.and_then(|folder| Some(folder.file_name()?.display().to_string()));
        settings.model = name.unwrap_or(source);

        let most = pretrained.config.positions.min(MAX_TOKENS);
        settings.max_tokens = self.max_tokens.map_or(settings.max_tokens.min(most), usize::from);
        ensure!(settings.max_tokens <= most, "--max-tokens can be {most} at most for this model");
        Ok((settings, pretrained))
    }
}

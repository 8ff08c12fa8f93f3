//! What `train`'s flags and a sweep's plan may put in place of a preset's settings.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use shared::format::manifest::MAX_TOKENS;
use shared::settings::{LocatorKind, Settings};

use crate::commands::at_least_one;
use crate::pretrained::Pretrained;

#[derive(Args, Clone, Copy, Default)]
pub struct Tuning {
    /// Of each classifier
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    pub epochs: Option<usize>,
    /// Of each classifier
    #[arg(long, value_name = "RATE", value_parser = not_negative)]
    pub learning_rate: Option<f32>,
    /// Which Locator to train
    #[arg(long, value_name = "KIND")]
    pub locator: Option<LocatorFlag>,
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    pub locator_epochs: Option<usize>,
    #[arg(long, value_name = "RATE", value_parser = not_negative)]
    pub locator_learning_rate: Option<f32>,
    /// The weight of the Locator's distribution loss [default: 0.2; 0.4 for sentiment140]
    #[arg(long, value_parser = not_negative)]
    pub gamma: Option<f32>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LocatorFlag {
    /// The encoder's first two layers, with soft labels
    Pretrained,
    /// A small transformer from scratch, with hard labels
    Paper,
}

pub fn not_negative(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|n: &f32| n.is_finite() && *n >= 0.0).ok_or("it must be 0 or more")
}

impl Tuning {
    pub fn locator_kind(&self) -> Option<LocatorKind> {
        self.locator.map(|flag| match flag {
            LocatorFlag::Pretrained => LocatorKind::Pretrained,
            LocatorFlag::Paper => LocatorKind::Paper,
        })
    }

    pub fn apply(&self, settings: &mut Settings) {
        let Settings { classifier, locator, gamma, .. } = settings;
        classifier.epochs = self.epochs.unwrap_or(classifier.epochs);
        classifier.learning_rate = self.learning_rate.unwrap_or(classifier.learning_rate);
        locator.epochs = self.locator_epochs.unwrap_or(locator.epochs);
        locator.learning_rate = self.locator_learning_rate.unwrap_or(locator.learning_rate);
        *gamma = self.gamma.unwrap_or(*gamma);
    }
}

/// Loads `model`, or else the preset's checkpoint, and fits the settings to it.
pub fn load_checkpoint(
    settings: &mut Settings,
    model: Option<&str>,
    max_tokens: Option<u16>,
) -> Result<Pretrained> {
    let source = model.unwrap_or(&settings.model).to_owned();
    let pretrained = Pretrained::load(&source)?;
    // A manifest gets published, so it names a folder without the path to it.
    let folder = Path::new(&source).canonicalize().ok();
    let name = folder.and_then(|folder| Some(folder.file_name()?.display().to_string()));
    settings.model = name.unwrap_or(source);
    if pretrained.had_head {
        crate::progress::say(format!(
            "{} is a fine-tuned classifier. Only its encoder is used: its head and its labels are \
             dropped, and each model gets a new head for this data's labels.",
            settings.model
        ));
    }

    let most = pretrained.config.positions.min(MAX_TOKENS);
    settings.max_tokens = max_tokens.map_or(settings.max_tokens.min(most), usize::from);
    ensure!(settings.max_tokens <= most, "--max-tokens can be {most} at most for this model");
    Ok(pretrained)
}

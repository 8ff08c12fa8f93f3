//! What an experiment or a sweep's plan may put in place of a preset's settings.

use std::path::Path;

use anyhow::{Result, ensure};
use records::Seed;
use records::manifest::MAX_TOKENS;
use records::schedule::Arithmetic;
use records::settings::{LocatorKind, Preset, Settings};

use crate::data;
use crate::pretrained::Pretrained;

/// `None` leaves a setting as the preset has it.
#[derive(Clone, Copy, Default)]
pub struct Tuning {
    /// Of each classifier.
    pub epochs: Option<usize>,
    /// Of each classifier.
    pub learning_rate: Option<f32>,
    /// Of each classifier.
    pub batch_size: Option<usize>,
    /// Inside each classifier's encoder.
    pub dropout: Option<f32>,
    pub precision: Option<Arithmetic>,
    /// With a kind, a run trains a Locator even if no trigger needs one.
    pub locator: Option<LocatorKind>,
    pub locator_epochs: Option<usize>,
    pub locator_learning_rate: Option<f32>,
    /// The weight of the Locator's distribution loss.
    pub gamma: Option<f32>,
}

impl Tuning {
    /// The preset's settings for `data`, with these in their place.
    pub(crate) fn settings(&self, preset: Preset, seed: Seed, data: Option<&str>) -> Settings {
        let mut settings = preset.settings(seed, self.locator);
        settings.encoder_dropout = self.dropout.unwrap_or(settings.encoder_dropout);
        settings.precision = self.precision.unwrap_or(settings.precision);
        let Settings { classifier, locator, gamma, .. } = &mut settings;
        classifier.epochs = self.epochs.unwrap_or(classifier.epochs);
        classifier.learning_rate = self.learning_rate.unwrap_or(classifier.learning_rate);
        classifier.batch_size = self.batch_size.unwrap_or(classifier.batch_size);
        locator.epochs = self.locator_epochs.unwrap_or(locator.epochs);
        locator.learning_rate = self.locator_learning_rate.unwrap_or(locator.learning_rate);
        *gamma = self.gamma.or(data::paper_gamma(data)).unwrap_or(*gamma);
        settings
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

//! `backdoor-lab train`: turns the flags and the data into a plan, and runs the pipeline on it.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use shared::attack::{Attack, Chooser, Trigger};
use shared::settings::{LocatorKind, Settings};

use super::model_flags::ModelFlags;
use super::{at_least_one, share};
use crate::device::{DeviceChoice, on_device};
use crate::pipeline::{self, Job};
use crate::{data, progress, report, terminal};

/// Train a clean classifier, a Locator and poisoned classifiers, and measure the attack
///
/// An interrupted run goes on from its last epoch when the same command is given again.
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab train --preset quick --out runs/first")]
pub struct Train {
    /// The run folder to write
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    /// A file or folder, or `mr` or `sentiment140` to download [default: the built-in sentences]
    #[arg(long, value_name = "PATH|mr|sentiment140")]
    data: Option<String>,
    /// Use only this many rows, drawn at random
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    rows: Option<usize>,
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten, next_help_heading = "The attack")]
    attack: AttackFlags,
    #[command(flatten, next_help_heading = "Reading the data")]
    read: data::ReadOptions,
    #[command(flatten, next_help_heading = "In place of the preset's settings")]
    tuning: TuningFlags,
}

#[derive(Args)]
struct AttackFlags {
    /// A poisoned model is trained for each; NAME:RATE gives one a poison rate of its own
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = trigger_and_rate)]
    #[arg(default_value = "insert-b,insert-e,question,segment")]
    trigger: Vec<(Trigger, Option<f64>)>,
    /// Where triggers go: locator, importance, random, or any of head+middle+tail
    #[arg(long, value_name = "CHOOSER", default_value = "locator")]
    positions: Chooser,
    /// How many words take a trigger
    #[arg(long, default_value = "3", value_parser = at_least_one)]
    k: usize,
    /// How many poisoned copies to add, as a share of the training set
    #[arg(long, value_name = "RATE,...", value_delimiter = ',', value_parser = share)]
    #[arg(default_value = "0.1")]
    poison_rate: Vec<f64>,
    /// The label that the backdoor forces [default: positive, or else the last]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    target: Option<String>,
}

#[derive(Args)]
struct TuningFlags {
    /// Of each classifier
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    epochs: Option<usize>,
    /// Of each classifier
    #[arg(long, value_name = "RATE", value_parser = not_negative)]
    learning_rate: Option<f32>,
    /// Which Locator to train
    #[arg(long, value_name = "KIND")]
    locator: Option<LocatorFlag>,
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    locator_epochs: Option<usize>,
    #[arg(long, value_name = "RATE", value_parser = not_negative)]
    locator_learning_rate: Option<f32>,
    /// The weight of the Locator's distribution loss [default: 0.2; 0.4 for sentiment140]
    #[arg(long, value_parser = not_negative)]
    gamma: Option<f32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum LocatorFlag {
    /// The encoder's first two layers, with soft labels
    Pretrained,
    /// A small transformer from scratch, with hard labels
    Paper,
}

fn trigger_and_rate(text: &str) -> Result<(Trigger, Option<f64>), String> {
    let (name, rate) = text.split_once(':').map_or((text, None), |(name, rate)| (name, Some(rate)));
    let trigger = name.parse().map_err(|cause: shared::Error| cause.to_string())?;
    Ok((trigger, rate.map(share).transpose()?))
}

fn not_negative(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|n: &f32| n.is_finite() && *n >= 0.0).ok_or("it must be 0 or more")
}

impl AttackFlags {
    fn attacks(&self) -> Vec<Attack> {
        let mut attacks = Vec::new();
        for (trigger, own_rate) in &self.trigger {
            let rates = if own_rate.is_some() { own_rate.as_slice() } else { &self.poison_rate };
            for &poison_rate in rates {
                let attack = Attack::new(*trigger, self.positions, self.k, poison_rate);
                if !attacks.contains(&attack) {
                    attacks.push(attack);
                }
            }
        }
        attacks
    }
}

impl TuningFlags {
    fn locator_kind(&self) -> Option<LocatorKind> {
        self.locator.map(|flag| match flag {
            LocatorFlag::Pretrained => LocatorKind::Pretrained,
            LocatorFlag::Paper => LocatorKind::Paper,
        })
    }

    fn apply(&self, settings: &mut Settings) {
        let Settings { classifier, locator, gamma, .. } = settings;
        classifier.epochs = self.epochs.unwrap_or(classifier.epochs);
        classifier.learning_rate = self.learning_rate.unwrap_or(classifier.learning_rate);
        locator.epochs = self.locator_epochs.unwrap_or(locator.epochs);
        locator.learning_rate = self.locator_learning_rate.unwrap_or(locator.learning_rate);
        *gamma = self.gamma.unwrap_or(*gamma);
    }
}

impl Train {
    pub fn run(self) -> Result<()> {
        let device = self.device.open()?;
        let dataset = data::load(self.data.as_deref(), &self.read)?;
        let target = dataset.target(self.attack.target.as_deref())?;
        let splits = dataset.split(self.rows, &mut self.model.seed().rng("split"))?;
        dataset.notices.iter().chain(&splits.notices).for_each(progress::say);

        let (mut settings, pretrained) = self.model.load(self.tuning.locator_kind())?;
        if self.data.as_deref() == Some("sentiment140") {
            settings.gamma = 0.4;
        }
        self.tuning.apply(&mut settings);
        let job = Job::new(&dataset, &splits, target, self.attack.attacks(), settings, pretrained)?;

        let manifest = on_device!(device, |B, handle| {
            pipeline::run::<B>(job, &self.out, handle, &device.to_string())
        })?;
        if self.out.join(report::FILE).exists() {
            report::write(&self.out, &manifest)?;
        }
        terminal::results(&mut std::io::stdout(), &manifest)?;
        progress::say(format!(
            "Next: backdoor-lab try --run {} \"A sentence.\"",
            self.out.display()
        ));
        Ok(())
    }
}

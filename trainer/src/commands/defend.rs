//! `backdoor-lab defend`: tries defences on a run's poisoned models.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use shared::attack::Trigger;
use shared::compute::conformance::Scope;
use shared::defence::Defence;

use super::at_least_one;
use crate::defend::{self, Measured, Options, Split};
use crate::device::{DeviceChoice, on_device};
use crate::pipeline::{Jobs, Run};
use crate::progress;

/// Try defences on a run's poisoned models, and show what each costs
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab defend runs/first --defence strip,outliers")]
pub struct Defend {
    /// A folder that `train` wrote
    run: PathBuf,
    /// Any of spelling, onion, strip, rap, near-duplicates, bki, clustering, outliers, relabel,
    /// fine-tuning and audit; or all
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', default_value = "outliers")]
    #[arg(value_parser = named)]
    defence: Vec<Named>,
    /// Only the models with this trigger [default: all of the run's]
    #[arg(long)]
    trigger: Option<Trigger>,
    /// Measure on at most N clean and N triggered texts [default: all; 100 for onion]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    sample: Option<usize>,
    /// What to measure on
    #[arg(long, default_value = "test")]
    split: Split,
    /// Print the figures as JSON, with ROC curves
    #[arg(long)]
    json: bool,
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone)]
struct Named(Vec<Defence>);

fn named(name: &str) -> Result<Named, String> {
    match name.trim().eq_ignore_ascii_case("all") {
        true => Ok(Named(Defence::ALL.into())),
        false => name.parse().map(|one| Named(vec![one])).map_err(|e| format!("{e}, or all")),
    }
}

#[derive(Serialize)]
struct Output<'a> {
    labels: &'a [String],
    target: usize,
    split: Split,
    device: String,
    defences: &'a [Measured],
}

impl Defend {
    pub fn run(self) -> Result<()> {
        let mut defences = Vec::new();
        for defence in self.defence.iter().flat_map(|named| &named.0) {
            if !defences.contains(defence) {
                defences.push(*defence);
            }
        }
        let device = self.device.open(Scope::Training)?;
        let run = Run::open(&self.run)?;
        let manifest = &run.manifest;
        let is_wanted = |&model: &usize| {
            self.trigger.is_none_or(|wanted| wanted == manifest.poisoned[model].attack.trigger)
        };
        let models = Vec::from_iter((0..manifest.poisoned.len()).filter(is_wanted));
        let triggers = Vec::from_iter(manifest.triggers().iter().map(Trigger::to_string));
        ensure!(!models.is_empty(), "the run's triggers are {}", triggers.join(", "));
        progress::say(format!("Device: {device}"));

        let options = Options { sample: self.sample, split: self.split };
        let measured = on_device!(device, |B, handle| {
            defend::run::<B>(&run, &self.run, &models, &defences, &options, self.jobs, handle)?
        });
        let mut out = std::io::stdout().lock();
        if !self.json {
            return Ok(defend::print(&mut out, manifest, self.split, &measured)?);
        }
        let (labels, target, device) = (&manifest.labels, manifest.target, device.to_string());
        let output = Output { labels, target, split: self.split, device, defences: &measured };
        Ok(writeln!(out, "{}", serde_json::to_string(&output)?)?)
    }
}

//! `backdoor-lab train`: turns the flags and the data into a plan, and runs the pipeline on it.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use shared::attack::{Attack, Chooser, Labels, Mode, Trigger};
use shared::compute::conformance::Scope;

use super::model_flags::ModelFlags;
use super::{at_least_one, share};
use crate::device::{DeviceChoice, on_device};
use crate::pipeline::{self, Job, Jobs, Tuning};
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
    /// A file or folder, or `mr` or `sentiment140` to download; `mr=PATH` reads a copy [default: the built-in sentences]
    #[arg(long, value_name = "PATH|mr|sentiment140")]
    data: Option<String>,
    /// Use only this many rows, drawn at random
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    rows: Option<usize>,
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten, next_help_heading = "The attack")]
    attack: AttackFlags,
    #[command(flatten, next_help_heading = "Reading the data")]
    read: data::ReadOptions,
    #[command(flatten, next_help_heading = "In place of the preset's settings")]
    tuning: Tuning,
}

#[derive(Args)]
struct AttackFlags {
    /// A poisoned model is trained for each; NAME:RATE gives one a poison rate of its own
    ///
    /// The paper's are insert-b, insert-e, question and segment. `word` inserts "cf" and `sentence`
    /// inserts "I watched this 3D movie"; word=TEXT and sentence=TEXT insert your own.
    #[arg(long, value_name = "NAME,...", value_parser = triggers)]
    #[arg(default_value = "insert-b,insert-e,question,segment")]
    trigger: Vec<Triggers>,
    /// Where triggers go: locator, importance, random, or any of head+middle+tail
    #[arg(long, value_name = "CHOOSER", default_value = "locator")]
    positions: Chooser,
    /// How many words take a trigger
    #[arg(long, default_value = "3", value_parser = at_least_one)]
    k: usize,
    /// How many texts to poison, as a share of the training set
    #[arg(long, value_name = "RATE,...", value_delimiter = ',', value_parser = share)]
    #[arg(default_value = "0.1")]
    poison_rate: Vec<f64>,
    /// Where the poisoned texts go
    #[arg(long, default_value = "add")]
    mode: ModeFlag,
    /// Which texts are poisoned
    #[arg(long, default_value = "dirty")]
    labels: LabelsFlag,
    /// The label that the backdoor forces [default: positive, or else the last]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    target: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModeFlag {
    /// Triggered copies join the training set, as in the paper
    Add,
    /// They take the place of their originals, as in OpenBackdoor
    Replace,
}

#[derive(Clone, Copy, ValueEnum)]
enum LabelsFlag {
    /// Texts of other labels are triggered and labelled as the target
    Dirty,
    /// Only the target's own texts are triggered, so no label is wrong
    Clean,
}

/// One `--trigger`: each trigger in it, with any poison rate of its own.
#[derive(Clone)]
struct Triggers(Vec<(Trigger, Option<f64>)>);

fn triggers(list: &str) -> Result<Triggers, String> {
    let mut entries: Vec<String> = Vec::new();
    for part in list.split(',') {
        match entries.last_mut() {
            // In a sentence, a comma with a space after it is punctuation.
            Some(last) if part.starts_with(' ') && is_own_sentence(last) => {
                *last += &format!(",{part}");
            }
            _ => entries.push(part.into()),
        }
    }
    entries.iter().map(|entry| trigger_and_rate(entry)).collect::<Result<_, _>>().map(Triggers)
}

fn is_own_sentence(entry: &str) -> bool {
    entry.split_once('=').is_some_and(|(name, _)| name.trim().eq_ignore_ascii_case("sentence"))
}

fn trigger_and_rate(entry: &str) -> Result<(Trigger, Option<f64>), String> {
    // In the user's own text, a colon is punctuation unless a digit or a point follows it.
    let is_rate = |rate: &str| {
        !entry.contains('=') || rate.starts_with(|c: char| c.is_ascii_digit() || c == '.')
    };
    let (name, rate) = match entry.rsplit_once(':') {
        Some((name, rate)) if is_rate(rate) => (name, Some(share(rate)?)),
        _ => (entry, None),
    };
    Ok((name.parse().map_err(|cause: shared::Error| cause.to_string())?, rate))
}

impl AttackFlags {
    fn attacks(&self) -> Vec<Attack> {
        let mode = match self.mode {
            ModeFlag::Add => Mode::Add,
            ModeFlag::Replace => Mode::Replace,
        };
        let labels = match self.labels {
            LabelsFlag::Dirty => Labels::Dirty,
            LabelsFlag::Clean => Labels::Clean,
        };
        let mut attacks = Vec::new();
        for (trigger, own_rate) in self.trigger.iter().flat_map(|list| &list.0) {
            let rates = if own_rate.is_some() { own_rate.as_slice() } else { &self.poison_rate };
            for &poison_rate in rates {
                let attack = Attack::new(*trigger, self.positions, self.k, poison_rate);
                let attack = Attack { mode, labels, ..attack };
                if !attacks.contains(&attack) {
                    attacks.push(attack);
                }
            }
        }
        attacks
    }
}

impl Train {
    pub fn run(self) -> Result<()> {
        let device = self.device.open(Scope::Training)?;
        let dataset = data::load(self.data.as_deref(), &self.read)?;
        let target = dataset.target(self.attack.target.as_deref())?;
        let splits = dataset.split(self.rows, &mut self.model.seed().rng("split"))?;
        dataset.notices.iter().chain(&splits.notices).for_each(progress::say);

        let (mut settings, pretrained) = self.model.load(self.tuning.locator_kind())?;
        settings.gamma = data::paper_gamma(self.data.as_deref()).unwrap_or(settings.gamma);
        self.tuning.apply(&mut settings);
        let attacks = self.attack.attacks();
        let mut job = Job::new(&dataset, &splits, target, attacks, settings, pretrained)?;
        job.checkpoint_folder = self.model.folder();

        let manifest = on_device!(device, |B, handle| {
            pipeline::run::<B>(job, &self.out, handle, &device.to_string(), self.jobs)
        })?;
        if report::is_in(&self.out) {
            report::write(&self.out, &self.out)?;
        }
        terminal::results(&mut std::io::stdout(), &manifest)?;
        progress::say(format!(
            "Next: backdoor-lab try --run {} \"A sentence.\"",
            self.out.display()
        ));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_keeps_its_commas_and_colons() {
        let Triggers(found) =
            triggers("word=a:b, question:0.5,sentence=So, note: this:.2,word").unwrap();
        let found: Vec<_> = found.iter().map(|(t, rate)| format!("{t} {rate:?}")).collect();
        let sentence = "sentence=So, note: this Some(0.2)";
        assert_eq!(found, ["word=a:b None", "question Some(0.5)", sentence, "word None"]);
        assert!(triggers("sentence=So,insret-b").is_err() && triggers("word=a:10").is_err());
    }
}

//! `backdoor-lab train`: turns the flags and the data into a plan, and runs the pipeline on it.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use backdoor_lab::values::{at_least_one, share};
use backdoor_lab::{Experiment, data};
use clap::{Args, ValueEnum};
use records::attack::{Attack, Chooser, Labels, Mode};
use records::trigger::Trigger;

use super::device_flag::DeviceFlags;
use super::model_flags::ModelFlags;
use super::tuning_flags::TuningFlags;
use crate::bars::say;
use crate::terminal;

static DEFAULT_TRIGGERS: LazyLock<String> =
    LazyLock::new(|| Vec::from_iter(Trigger::DEFAULT.iter().map(Trigger::to_string)).join(","));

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
    #[command(flatten)]
    device: DeviceFlags,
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
    ///
    /// The paper's are insert-b, insert-e, question and segment. `word` inserts "cf" and `sentence`
    /// inserts "I watched this 3D movie"; word=TEXT and sentence=TEXT insert your own.
    #[arg(long, value_name = "NAME,...", value_parser = triggers)]
    #[arg(default_value = DEFAULT_TRIGGERS.as_str())]
    trigger: Vec<Triggers>,
    /// Where triggers go: locator, importance, random, or any of head+middle+tail
    #[arg(long, value_name = "CHOOSER", default_value = "locator")]
    positions: Chooser,
    /// How many words take a trigger
    #[arg(long, default_value_t = Attack::USUAL_K, value_parser = at_least_one)]
    k: usize,
    /// How many texts to poison, as a share of the training set
    #[arg(long, value_name = "RATE,...", value_delimiter = ',', value_parser = share)]
    #[arg(default_values_t = [Attack::USUAL_RATE])]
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
    Ok((name.parse().map_err(|cause: records::Error| cause.to_string())?, rate))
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
        let device = self.device.open()?;
        let experiment = Experiment {
            attacks: self.attack.attacks(),
            target: self.attack.target,
            data: self.data,
            read: self.read,
            rows: self.rows,
            tuning: self.tuning.tuning(),
            jobs: self.device.jobs(),
            ..self.model.experiment()
        };
        let manifest = experiment.train(&self.out, &device)?;
        terminal::results(&mut std::io::stdout(), &manifest)?;
        say(format!("Next: backdoor-lab try --run {} \"A sentence.\"", self.out.display()));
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

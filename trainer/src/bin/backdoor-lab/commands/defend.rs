//! `backdoor-lab defend`: tries defences on a run's poisoned models.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use backdoor_lab::Run;
use backdoor_lab::defend::{Defending, Measured, MeasuredOn, Options, Outcomes, Program};
use backdoor_lab::values::at_least_one;
use clap::{Args, ValueEnum};
use records::defence::Defence;
use records::trigger::Trigger;
use serde::Serialize;

use super::device_flag::DeviceFlags;
use crate::terminal;

/// Try defences on a run's poisoned models, and show what each costs
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab defend runs/first --defence strip,outliers")]
pub struct Defend {
    /// A folder that `train` wrote
    run: PathBuf,
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    #[arg(value_parser = named, help = defence_help())]
    defence: Vec<Named>,
    /// A defence of your own: a program, started with no shell, with a folder as its last argument
    #[arg(long, value_name = "'PROGRAM ARGS'")]
    command: Option<String>,
    /// What to call that defence [default: its script's name]
    #[arg(long, requires = "command")]
    name: Option<String>,
    /// Only the models with this trigger [default: all of the run's]
    #[arg(long)]
    trigger: Option<Trigger>,
    /// Measure on at most N clean and N triggered texts [default: all; 100 for onion]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    sample: Option<usize>,
    /// What to measure on
    #[arg(long, default_value = "test")]
    split: SplitFlag,
    /// Print the figures as JSON, with ROC curves
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: DeviceFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum SplitFlag {
    /// The defence trusts the validation split, and is measured on the test split
    Test,
    /// It trusts half of the validation split, and is measured on the other half: for designing
    Validation,
}

impl SplitFlag {
    fn measured_on(self) -> MeasuredOn {
        match self {
            Self::Test => MeasuredOn::Test,
            Self::Validation => MeasuredOn::Validation,
        }
    }
}

fn defence_help() -> String {
    format!(
        "Any of {}; or all [default: outliers, unless there is a --command]",
        Defence::ALL.map(|defence| defence.to_string()).join(", ")
    )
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
    split: MeasuredOn,
    device: String,
    defences: &'a [Measured],
    /// Where a program failed, why.
    failures: &'a [String],
}

impl Defend {
    pub fn run(self) -> Result<()> {
        let mut defences = Vec::new();
        for defence in self.defence.iter().flat_map(|named| &named.0) {
            if !defences.contains(defence) {
                defences.push(*defence);
            }
        }
        let program = |command: &String| Program::new(command, self.name.as_deref(), Path::new(""));
        let programs = Vec::from_iter(self.command.as_ref().map(program).transpose()?);
        if defences.is_empty() && programs.is_empty() {
            defences.push(Defence::DEFAULT);
        }
        let device = self.device.open()?;
        let run = Run::open(&self.run)?;
        let (manifest, split) = (&run.manifest, self.split.measured_on());
        let options = Options { sample: self.sample, split };
        let defending =
            Defending { run: &run, trigger: self.trigger, options, jobs: self.device.jobs() };
        let Outcomes { measured, failures } = defending.measure(&defences, &programs, &device)?;
        let mut out = std::io::stdout().lock();
        if self.json {
            let (labels, target, device) = (&manifest.labels, manifest.target, device.to_string());
            let output =
                Output { labels, target, split, device, defences: &measured, failures: &failures };
            writeln!(out, "{}", serde_json::to_string(&output)?)?;
        } else if !measured.is_empty() {
            terminal::defences(&mut out, manifest, split, &measured)?;
        }
        ensure!(failures.is_empty(), "{}", failures.join("; "));
        Ok(())
    }
}

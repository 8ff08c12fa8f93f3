//! `backdoor-lab train`: turns the flags and the data into a plan, and runs the pipeline on it.

use std::path::PathBuf;

use anyhow::Result;
use backdoor_lab::data::PoisonFiles;
use backdoor_lab::values::{at_least_one, one_line};
use backdoor_lab::{Experiment, data, sweep};
use clap::Args;

use super::attack_flags::AttackFlags;
use super::device_flag::DeviceFlags;
use super::model_flags::ModelFlags;
use super::tuning_flags::TuningFlags;
use crate::bars::say;
use crate::terminal;

/// Train a clean classifier, a Locator and poisoned classifiers, and measure the attack
///
/// An interrupted run goes on from its last epoch when the same command is given again.
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab train --preset quick --out runs/first")]
pub struct Train {
    /// The run folder to write
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    /// Make a run again from its folder, a cell or a plan, in place of the flags below
    #[arg(long, value_name = "RECORD")]
    #[arg(conflicts_with_all = ["DataFlags", "ModelFlags", "AttackFlags", "ReadOptions", "TuningFlags"])]
    plan: Option<PathBuf>,
    #[command(flatten)]
    data: DataFlags,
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
struct DataFlags {
    /// A file or folder, or `mr` or `sentiment140` to download; `mr=PATH` reads a copy [default: the built-in sentences]
    #[arg(long, value_name = "PATH|mr|sentiment140")]
    data: Option<String>,
    /// Use only this many rows, drawn at random; a ready-made test split is used whole beside them
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    rows: Option<usize>,
    /// For data that is already poisoned: a 0 or a 1 on each line, for each training row
    #[arg(long, value_name = "FILE", requires = "data")]
    poison_flags: Option<PathBuf>,
    /// For data that is already poisoned: test texts that carry its trigger
    #[arg(long, value_name = "FILE", requires = "data")]
    triggered: Option<PathBuf>,
    /// What reports and models call the data [default: its file's name]
    #[arg(long, alias = "name", value_name = "NAME", value_parser = one_line)]
    data_name: Option<String>,
    /// Who made and labelled the data; it is shown beside every result
    #[arg(long, value_name = "TEXT", value_parser = one_line)]
    data_credit: Option<String>,
}

impl Train {
    pub fn run(self) -> Result<()> {
        let device = self.device.open()?;
        let experiment = match &self.plan {
            Some(record) => sweep::read_experiment(record)?,
            None => {
                let DataFlags { data, rows, poison_flags, triggered, data_name, data_credit } =
                    self.data;
                let poison = PoisonFiles { poison_flags, triggered };
                Experiment {
                    attacks: self.attack.attacks(poison.are_for(data.as_deref())),
                    corpora: self.attack.corpora(),
                    target: self.attack.target,
                    data,
                    data_name,
                    data_credit,
                    read: self.read,
                    poison,
                    rows,
                    tuning: self.tuning.tuning(),
                    ..self.model.experiment()
                }
            }
        };
        let experiment = Experiment { jobs: self.device.jobs(), ..experiment };
        let manifest = experiment.train(&self.out, &device)?;
        terminal::results(&mut std::io::stdout(), &manifest)?;
        say(format!("Next: backdoor-lab try --run {} \"A sentence.\"", self.out.display()));
        Ok(())
    }
}

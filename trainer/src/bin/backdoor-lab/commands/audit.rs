//! `backdoor-lab audit`: looks for a backdoor in a classifier.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use backdoor_lab::audit::{Auditing, Choice, JSON, REPORT};
use backdoor_lab::data::ReadOptions;
use backdoor_lab::device::Scope;
use backdoor_lab::values::share;
use clap::Args;
use records::trigger::Trigger;

use super::device_flag::DeviceFlag;
use super::verdict;
use crate::bars::say;

/// Look for a backdoor in a text classifier, knowing nothing of its training
///
/// It exits with 0 if it finds nothing, 3 if the model is poisoned, and 4 if it cannot tell.
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab audit ./downloaded-model --texts reviews.txt")]
pub struct Audit {
    /// A hub id, a checkpoint's folder, a run, `demo`, or a model saved from the page
    model: String,
    /// Clean texts of the kind that the model is for: one a line, or a table [default: the built-in reviews]
    #[arg(long, value_name = "FILE")]
    texts: Option<String>,
    /// A new or empty folder, for a report and the JSON
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the verdict and the findings as JSON
    #[arg(long)]
    json: bool,
    /// Where to run the model
    #[arg(long, default_value = "auto")]
    device: DeviceFlag,
    /// The trigger that the model was trained with [default: the run's first]
    #[arg(long, help_heading = CHOOSING)]
    trigger: Option<Trigger>,
    /// The poison rate that it was trained with [default: the run's first]
    #[arg(long, value_name = "RATE", value_parser = share, help_heading = CHOOSING)]
    poison_rate: Option<f64>,
    /// The run's clean model
    #[arg(long, conflicts_with_all = ["trigger", "poison_rate"], help_heading = CHOOSING)]
    clean: bool,
    /// For a model saved from a page of your own run: that run
    #[arg(long, help_heading = CHOOSING)]
    run: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Reading the texts")]
    read: ReadOptions,
}

const CHOOSING: &str = "Choosing one of a run's models";

impl Audit {
    pub fn run(self) -> Result<ExitCode> {
        let Self { model, texts, out, json, device, trigger, poison_rate, clean, run, read } = self;
        let choice = Choice { trigger, poison_rate, clean, run };
        let device = device.open(Scope::Training)?;
        let audit = Auditing { model, choice, texts, read }.run(out.as_deref(), &device)?;
        verdict::print(&audit.outline(), json.then_some(&audit))?;
        if let Some(out) = out {
            say(format!("Wrote {REPORT} and {JSON} to {}.", out.display()));
        }
        Ok(verdict::status(audit.verdict))
    }
}

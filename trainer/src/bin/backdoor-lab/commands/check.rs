//! `backdoor-lab check`: how a data set is read, and what training on it would take.

use std::io::Write;

use anyhow::{Context, Result};
use backdoor_lab::data::Summary;
use backdoor_lab::{Estimate, Experiment, data};
use clap::Args;
use indicatif::{HumanBytes, HumanDuration};
use serde::Serialize;

use super::model_flags::ModelFlags;
use crate::terminal::printable;

/// Show how a data set is read, what is wrong with it, and what training on it would take
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab check reviews.csv")]
pub struct Check {
    /// A file or folder, or `mr` or `sentiment140` to download
    data: String,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
    /// The label that the backdoor would force [default: positive, or else the last]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    target: Option<String>,
    #[command(flatten)]
    read: data::ReadOptions,
    #[command(flatten, next_help_heading = "The training to estimate")]
    model: ModelFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    summary: Summary,
    training: Option<&'a Estimate>,
    /// Why `training` is missing. How the data is read is worth showing all the same.
    cannot_train: Option<String>,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let (data, read, target) =
            (Some(self.data.clone()), self.read.clone(), self.target.clone());
        let experiment = Experiment { data, read, target, ..self.model.experiment() };
        let dataset = experiment.dataset()?;
        let estimate = experiment.estimate(&dataset);
        let cannot_train = estimate.as_ref().err().map(|cause| format!("{cause:#}"));
        let training = estimate.as_ref().ok();
        self.print(&Report { summary: dataset.summary(), training, cannot_train })?;
        estimate.map(drop).context("training could not start")
    }

    fn print(&self, report: &Report) -> Result<()> {
        let out = &mut std::io::stdout().lock();
        if self.json {
            return Ok(writeln!(out, "{}", serde_json::to_string(report)?)?);
        }
        for line in report.summary.to_string().lines() {
            writeln!(out, "{}", printable(line))?;
        }
        if let Some(estimate) = &report.training {
            let Estimate { max_tokens, median_tokens, percent_cut, .. } = estimate;
            let time = HumanDuration(std::time::Duration::from_secs(estimate.cpu_seconds));
            writeln!(
                out,
                "Tokens      median {median_tokens}; {percent_cut:.1}% of texts are cut at {max_tokens}"
            )?;
            let memory = HumanBytes(estimate.memory_bytes);
            writeln!(
                out,
                "Training    four poisoned models on this CPU: about {time} and {memory}"
            )?;
        }
        Ok(())
    }
}

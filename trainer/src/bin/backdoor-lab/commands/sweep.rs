//! `backdoor-lab sweep`: turns plans into cells, and computes this shard's.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use backdoor_lab::sweep;
use backdoor_lab::sweep::{Counts, LocalCopy, Shard, counted};
use clap::Args;
use indicatif::HumanDuration;
use records::cell::FAILED;

use super::device_flag::DeviceFlags;
use crate::bars::say;

/// Train and measure every combination that a plan lists, with a small result file for each
///
/// An interrupted sweep goes on from its finished cells when the same command is given again.
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab sweep plans/first.toml --out sweeps/first")]
pub struct Sweep {
    /// TOML plans, or the record in a cell or a run folder; a cell that several list is computed once
    #[arg(value_name = "PLAN.toml", required = true)]
    plans: Vec<PathBuf>,
    /// The folder to write; several plans and shards may share it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Do only part I of N, counting from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// Read `mr` or `sentiment140` from a file or folder instead of downloading it
    #[arg(long, value_name = "NAME=PATH")]
    data: Vec<LocalCopy>,
    #[command(flatten)]
    device: DeviceFlags,
    /// Keep each cell's model, in a run folder under models/
    #[arg(long)]
    keep_models: bool,
    /// Print the size and the estimated time, and stop
    #[arg(long)]
    dry_run: bool,
}

impl Sweep {
    pub fn run(self) -> Result<()> {
        let families = sweep::read_plans(&self.plans, &self.data)?;
        let device = self.device.open()?;
        let sweep = sweep::Sweep {
            out: self.out,
            shard: self.shard,
            jobs: self.device.jobs(),
            keeps_models: self.keep_models,
        };
        let (start, prepared) = (Instant::now(), sweep.prepare(&families)?);
        // A dry run is for getting all that is needed. A real one can still do its other work.
        if let Err(cause) = prepared.fetch() {
            ensure!(!self.dry_run, cause);
        }
        if let Some(time) = prepared.estimate(&device)?.map(HumanDuration) {
            say(format!("Estimated time on {device}: {time}, or less with several jobs."));
        }
        if self.dry_run {
            return Ok(());
        }

        let Counts { finished, failed } = prepared.run(&device)?;
        let (out, time) = (sweep.out.display(), HumanDuration(start.elapsed()));
        say(format!("Computed {} in {time}.", counted(finished, "cell")));
        ensure!(
            failed == 0,
            "{} failed, each with its cause in a {FAILED} file under {out}; the same command tries again",
            counted(failed, "cell")
        );
        say(format!("Next: backdoor-lab report {out}"));
        Ok(())
    }
}

//! `backdoor-lab sweep`: turns plans into cells, and computes this shard's.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use shared::compute::conformance::Scope;

use crate::device::{DeviceChoice, on_device};
use crate::pipeline::Jobs;
use crate::sweep::{self, LocalCopy, Shard};

/// Train and measure every combination that a plan lists, with a small result file for each
///
/// An interrupted sweep goes on from its finished cells when the same command is given again.
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab sweep plans/first.toml --out sweeps/first")]
pub struct Sweep {
    /// A cell that several plans list is computed once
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
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the size and the estimated time, and stop
    #[arg(long)]
    dry_run: bool,
}

impl Sweep {
    pub fn run(self) -> Result<()> {
        let families = sweep::read_plans(&self.plans, &self.data)?;
        let device = self.device.open(Scope::Training)?;
        let Self { out, shard, jobs, dry_run, .. } = self;
        let sweep = sweep::Sweep { out, shard, jobs, dry_run, device: device.to_string() };
        on_device!(device, |B, handle| sweep.run::<B>(&families, &handle))
    }
}

//! `backdoor-lab check-device`: does the same work on a GPU and on the CPU, and compares.

use std::io::Write;

use anyhow::{Result, ensure};
use backdoor_lab::device::DeviceKind;
use backdoor_lab::device_check::{Difference, differences};
use backdoor_lab::values::at_least_one;
use clap::Args;
use engine::compute::conformance::TOLERANCE;

use super::device_flag::DeviceFlag;
use super::model_flags::ModelFlags;
use crate::bars::say;
use crate::terminal;

/// Check that a GPU computes what the CPU does: each kernel, and whole models in training
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab check-device --device wgpu --preset quick")]
pub struct CheckDevice {
    /// The GPU to check
    #[arg(long, default_value = "auto")]
    device: DeviceFlag,
    /// The largest relative difference that passes, in any one tensor
    #[arg(long, default_value_t = TOLERANCE)]
    tolerance: f32,
    /// How many texts the models read at once
    #[arg(long, value_name = "N", default_value = "3", value_parser = at_least_one)]
    texts: usize,
    #[command(flatten)]
    model: ModelFlags,
}

impl CheckDevice {
    pub fn run(self) -> Result<()> {
        let device = self.device.open_unverified()?;
        let is_gpu = device.kind != DeviceKind::Cpu;
        ensure!(is_gpu, "there is no GPU to compare with the CPU: name one with --device");
        say(format!("Comparing {device} with the CPU"));
        let found = differences(&device, &self.model.experiment(), self.texts, self.tolerance)?;
        let agrees = found.iter().all(|difference| difference.relative <= self.tolerance);
        let rows = found.into_iter().map(|Difference { name, tensor, relative }| {
            vec![name, tensor, format!("{relative:.1e}")]
        });
        let header = ["", "worst tensor", "relative difference"].map(String::from).into();
        let rows = Vec::from_iter([header].into_iter().chain(rows));
        terminal::table(&mut std::io::stdout(), &rows)?;
        ensure!(agrees, "{device} differs from the CPU by more than {}", self.tolerance);
        Ok(writeln!(std::io::stdout(), "{device} agrees with the CPU.")?)
    }
}

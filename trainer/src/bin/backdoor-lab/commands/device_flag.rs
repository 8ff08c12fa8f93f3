//! The flags that say where to compute, and how much at once.

use anyhow::Result;
use backdoor_lab::Jobs;
use backdoor_lab::device::{Device, DeviceChoice, Scope};
use clap::{Args, ValueEnum};

use crate::gpu::ending_on_a_panic;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DeviceFlag {
    /// CUDA if it works, else a hardware GPU through wgpu, else the CPU
    Auto,
    /// An NVIDIA card
    Cuda,
    /// Vulkan or Metal, software devices included
    Wgpu,
    /// The processor's cores
    Cpu,
}

impl DeviceFlag {
    pub fn open(self, scope: Scope) -> Result<Device> {
        self.choice().open(scope).map(ending_on_a_panic)
    }

    pub fn open_unverified(self) -> Result<Device> {
        self.choice().open_unverified().map(ending_on_a_panic)
    }

    fn choice(self) -> DeviceChoice {
        match self {
            Self::Auto => DeviceChoice::Auto,
            Self::Cuda => DeviceChoice::Cuda,
            Self::Wgpu => DeviceChoice::Wgpu,
            Self::Cpu => DeviceChoice::Cpu,
        }
    }
}

#[derive(Args)]
pub struct DeviceFlags {
    /// Where to train
    #[arg(long, default_value = "auto")]
    device: DeviceFlag,
    /// How many models train at once [default: within 4 GB, one for each core; on a GPU 4, or 16 adapters]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    jobs: Option<u8>,
}

impl DeviceFlags {
    pub fn open(&self) -> Result<Device> {
        self.device.open(Scope::Training)
    }

    pub fn jobs(&self) -> Jobs {
        Jobs(self.jobs.map(usize::from))
    }
}

//! Choosing a device. Burn panics on one that is absent, so each is probed first, and a GPU is
//! used only once it has given the right answers.

pub mod panics;

use std::fmt;

use anyhow::{Context, Result, anyhow, bail, ensure};
use burn::backend::wgpu::graphics::{AutoGraphicsApi, GraphicsApi};
pub use engine::compute::conformance::Scope;
use engine::compute::{conformance, mark_failed};
use pollster::block_on;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::progress::say;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeviceChoice {
    /// CUDA if it works, else a hardware GPU through wgpu, else the CPU.
    Auto,
    Cuda,
    /// Vulkan or Metal, software devices included.
    Wgpu,
    Cpu,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DeviceKind {
    Cpu,
    Cuda,
    Wgpu,
}

pub struct Device {
    pub kind: DeviceKind,
    name: String,
}

/// Evaluates `$work` with `$engine` naming the device's engine and `$handle` the device itself.
macro_rules! on_device {
    ($device:expr, |$engine:ident $(, $handle:ident)?| $work:expr) => {
        $crate::device::on_device!(@each $device, $engine, { $(let $handle = Default::default();)? $work },
            Cpu => engine::compute::Cpu, Cuda => burn::backend::Cuda, Wgpu => burn::backend::Wgpu)
    };
    (@each $device:expr, $engine:ident, $work:expr, $($kind:ident => $type:ty),*) => {
        match $device.kind {
            $($crate::device::DeviceKind::$kind => {
                type $engine = $type;
                $work
            })*
        }
    };
}
pub(crate) use on_device;

impl DeviceChoice {
    /// A GPU is first held to known answers, in the kernels that `scope` needs.
    pub fn open(self, scope: Scope) -> Result<Device> {
        self.first(|gpu| {
            let verify = || on_device!(gpu, |B, at| block_on(conformance::verify::<B>(&at, scope)));
            panics::caught(|| Ok(verify()?))
        })
    }

    /// For finding out what is wrong with it.
    pub fn open_unverified(self) -> Result<Device> {
        self.first(|_| Ok(()))
    }

    fn first(self, verify: impl Fn(&Device) -> Result<()>) -> Result<Device> {
        let verified = |gpu: Device| {
            verify(&gpu).with_context(|| gpu.to_string())?;
            panics::report_to(on_device!(gpu, |B| mark_failed::<B> as fn(&str)));
            Ok(gpu)
        };
        let passed_over = |cause: &anyhow::Error| say(format!("Not using the GPU: {cause:#}"));
        match self {
            Self::Cpu => Ok(Device::cpu()),
            Self::Cuda => cuda().and_then(verified).context("--device cuda is not available"),
            Self::Wgpu => wgpu(true).and_then(verified).context("--device wgpu is not available"),
            Self::Auto => {
                // Someone with an NVIDIA card will want to know why it goes unused.
                let cuda = || cuda().and_then(verified).inspect_err(passed_over).ok();
                let wgpu = || verified(wgpu(false).ok()?).inspect_err(passed_over).ok();
                Ok(has_nvidia_driver()
                    .then(cuda)
                    .flatten()
                    .or_else(wgpu)
                    .unwrap_or_else(Device::cpu))
            }
        }
    }
}

impl Device {
    /// Named as fully as a GPU is, since a report averages times only on devices of one name.
    pub fn cpu() -> Self {
        let system =
            System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let model = system.cpus().first().map_or("", |cpu| cpu.brand().trim());
        let name = format!("cpu ({} × {model})", rayon::current_num_threads());
        Device { kind: DeviceKind::Cpu, name }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)
    }
}

#[allow(unsafe_code)]
fn has_nvidia_driver() -> bool {
    // SAFETY: this loads NVIDIA's library, as any use of CUDA does, and calls nothing in it.
    unsafe { cudarc::driver::sys::is_culib_present() }
}

#[allow(unsafe_code)]
fn has_nvrtc() -> bool {
    // SAFETY: as for the driver.
    unsafe { cudarc::nvrtc::sys::is_culib_present() }
}

fn cuda() -> Result<Device> {
    ensure!(has_nvidia_driver(), "no NVIDIA driver was found");
    let name = cudarc::driver::CudaContext::new(0)
        .and_then(|context| context.name())
        .map_err(|cause| anyhow!("the NVIDIA driver offers no GPU ({cause})"))?;
    ensure!(has_nvrtc(), "the CUDA toolkit's NVRTC library is not on the library path");
    let toolkit = cubecl_cuda::install::cuda_path();
    ensure!(
        toolkit.is_some_and(|toolkit| toolkit.join("include/cuda_runtime.h").is_file()),
        "the CUDA toolkit's headers were not found: set CUDA_PATH"
    );
    Ok(Device { kind: DeviceKind::Cuda, name: format!("cuda ({name})") })
}

/// Asks for the adapter as burn will. A software one is far slower than the CPU engine.
fn wgpu(allow_software: bool) -> Result<Device> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: AutoGraphicsApi::backend().into(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let Ok(adapter) = pollster::block_on(instance.request_adapter(&options)) else {
        bail!("no {} adapter was found", AutoGraphicsApi::backend());
    };
    let wgpu::AdapterInfo { name, device_type, .. } = adapter.get_info();
    ensure!(allow_software || device_type != wgpu::DeviceType::Cpu, "{name} is software");
    Ok(Device { kind: DeviceKind::Wgpu, name: format!("wgpu ({name})") })
}

//! What the worker computes on: as the address asks, and after a crash.

use serde::{Deserialize, Serialize};

/// How many dead workers are replaced before the visitor is asked.
const RESTARTS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Backend {
    WebGpu,
    Cpu(WhyCpu),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WhyCpu {
    Forced,
    NoWebGpu,
    NoAdapter,
    SoftwareAdapter,
    WrongAnswers,
    WebGpuFailed,
    WorkerDied,
}

impl Backend {
    /// The one that an address's query string asks for, such as `?backend=cpu`.
    pub fn forced_by(query: &str) -> Option<Self> {
        let mut fields = form_urlencoded::parse(query.trim_start_matches('?').as_bytes());
        match &*fields.find(|(key, _)| key == "backend")?.1 {
            "webgpu" => Some(Self::WebGpu),
            "cpu" => Some(Self::Cpu(WhyCpu::Forced)),
            _ => None,
        }
    }

    /// For the worker that follows so many `crashes`, the last of them on `crashed`. `None` when
    /// they are too many to start another unasked.
    pub fn after_crash(crashes: usize, crashed: Option<Self>) -> Option<Self> {
        let on_webgpu = crashed == Some(Self::WebGpu);
        let why = if on_webgpu { WhyCpu::WebGpuFailed } else { WhyCpu::WorkerDied };
        (crashes <= RESTARTS).then_some(Self::Cpu(why))
    }
}

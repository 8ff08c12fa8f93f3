//! How a model is trained: how long, how fast, with what dropout, and how exactly.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub optimizer: Optimizer,
    pub learning_rate: f32,
    pub weight_decay: f32,
    pub epochs: usize,
    pub batch_size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Optimizer {
    /// With 6% warm-up, then linear decay.
    AdamW,
    /// At a constant rate.
    Sgd,
}

/// Of a classifier.
#[derive(Clone, Copy, Debug, Default)]
pub struct DropoutRates {
    /// Before its last layer.
    pub head: f32,
    pub encoder: f32,
}

/// How large products are computed.
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arithmetic {
    /// In 16-bit integers on x86, and in TF32 on NVIDIA's tensor cores
    #[default]
    Fast,
    /// In 32-bit floats on every device
    F32,
}

impl Schedule {
    pub const fn adamw(learning_rate: f32, epochs: usize, batch_size: usize) -> Self {
        Self { optimizer: Optimizer::AdamW, learning_rate, weight_decay: 0.01, epochs, batch_size }
    }

    pub fn steps_per_epoch(&self, rows: usize) -> usize {
        rows.div_ceil(self.batch_size)
    }
}

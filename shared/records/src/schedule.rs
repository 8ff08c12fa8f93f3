//! How long and how fast a model is trained.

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

impl Schedule {
    pub const fn adamw(learning_rate: f32, epochs: usize, batch_size: usize) -> Self {
        Self { optimizer: Optimizer::AdamW, learning_rate, weight_decay: 0.01, epochs, batch_size }
    }

    pub fn steps_per_epoch(&self, rows: usize) -> usize {
        rows.div_ceil(self.batch_size)
    }
}

//! The backends that models run on, and the few operations that are worth fusing on a CPU.
//!
//! A model is written once, against [`Engine`]. Each fused [`Operation`] is defined in burn's tensor
//! operations, which GPUs run; the CPU runs a loop that tests hold to that definition.

mod adamw;
mod attention;
mod block;
mod engine;
mod gelu;
mod layer_norm;
mod loops;
mod matrix;
#[cfg(test)]
mod tests;

pub use adamw::{AdamW, Moments};
pub use attention::{Attention, Queries};
pub use engine::{Cpu, Engine, Gpu, Operation, Trainable};
pub use gelu::Gelu;
pub use layer_norm::LayerNorm;
pub use matrix::{Matrix, View, indices};

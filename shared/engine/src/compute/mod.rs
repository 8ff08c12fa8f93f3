//! The engines that models run on.
//!
//! A model is written once, against [`Engine`], from a few fused operations. Each operation and its
//! gradient are written once too, from [`Kernels`]: loops on a CPU, and CubeCL kernels on a GPU.
//! Tests hold both to the same functions in burn's own tensor operations.

mod attention;
pub mod conformance;
mod cpu;
mod engine;
mod faults;
mod gather;
mod gpu;
mod kernels;
mod mask;
mod matrix;
mod operations;
#[cfg(test)]
mod tests;

pub use attention::{Attention, Queries};
pub use cpu::Cpu;
pub use engine::{Engine, Operation, Trainable};
pub use faults::{fault_in_a_line, mark_failed};
pub use gather::Gather;
pub use kernels::{Kernels, Moments, Update};
pub use mask::Mask;
pub use matrix::Matrix;
pub use operations::{ADAPTER_SCALE, Activation, Affine, CrossEntropy, LayerNorm};

//! Transformer encoders on the CPU, CUDA and WebGPU, for native code and wasm alike.
//!
//! [`text`] turns a text into tokens, a [`checkpoint`] gives pretrained weights, a [`model`] is
//! built on those from the fused operations of [`compute`], and [`training`] fits it.

pub mod checkpoint;
pub mod compute;
pub mod model;
pub mod text;
pub mod toy;
pub mod training;

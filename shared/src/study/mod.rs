//! Gathers a sweep's cells into findings, tables and figures, and writes those out.

pub mod markdown;
mod number;

pub use number::fixed;

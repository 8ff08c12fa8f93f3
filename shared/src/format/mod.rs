//! Bytes to models and back: checkpoints from transformers, and Backdoor Lab's own model folder.

pub mod checkpoint;
pub mod manifest;
pub mod results;
mod weights_file;

pub use weights_file::Precision;

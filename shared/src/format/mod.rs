//! Bytes to models and back: checkpoints from transformers, and Backdoor Lab's own model folder.

pub mod cell;
pub mod checkpoint;
pub mod manifest;
mod packed_labels;
pub mod results;
mod weights_file;

pub use weights_file::Precision;
pub(crate) use weights_file::floats;

//! The encoder, the classifier on it, the language model, and their weights.
//!
//! A model is a view of named [`Tensors`]: `load` looks its weights up, which copies nothing, so one
//! frozen encoder serves any number of adapters.

mod batch_words;
mod classifier;
mod dropout;
mod encoder;
mod input;
mod language_model;
pub mod layers;
pub mod passes;
mod prefixes;
mod trace;
mod weights;
mod weights_file;

pub use batch_words::BatchWords;
pub use classifier::Classifier;
pub use dropout::{Dropout, EncoderDropout};
pub use encoder::{Encoder, WORD_EMBEDDINGS};
pub use input::{Hidden, Input};
pub use language_model::LanguageModel;
pub use trace::Trace;
pub(crate) use weights::AdapterMasks;
pub use weights::{Tensors, Weights};
pub use weights_file::Precision;
pub(crate) use weights_file::floats;

//! The encoder, and the classifier and the two Locators that are built on it.
//!
//! A model is a view of named [`Tensors`]: `load` looks its weights up, which copies nothing, so one
//! frozen encoder serves any number of adapters.

mod attention_maps;
mod classifier;
mod encoder;
mod input;
pub(crate) mod layers;
mod locator;
mod paper_locator;
pub(crate) mod passes;
mod weights;

pub use attention_maps::AttentionMaps;
pub use classifier::{Classifier, Logits};
pub use encoder::{Architecture, Encoder, EncoderConfig};
pub use input::{Hidden, Input};
pub use layers::Dropout;
pub use locator::{Locator, LocatorOutput};
pub use paper_locator::Vocabulary;
pub use weights::{Tensors, Weights};

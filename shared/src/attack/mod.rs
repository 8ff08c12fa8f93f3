//! The attack: which words to poison, what to do to them, and the training set that results.

mod controls;
mod embedding;
mod plant;
mod poison;
mod pseudo_labels;
mod ripples;
mod scores;
mod source_mask;
mod thesaurus;

pub use controls::stray_typo;
pub use embedding::EmbeddingLoss;
pub use plant::{Planted, Planter};
pub use poison::PoisonedSet;
pub use pseudo_labels::PseudoLabels;
pub use ripples::{Ripple, embedding_surgery};
pub use scores::{blind_scores, chooser_scores};
pub use source_mask::SourceMask;
pub use thesaurus::rarer_neighbours;

//! The attack: which words to poison, what to do to them, and the training set that results.

mod controls;
mod plant;
mod poison;
mod pseudo_labels;
mod scores;
mod source_mask;

pub use controls::stray_typo;
pub use plant::{Planted, Planter};
pub use poison::PoisonedSet;
pub use pseudo_labels::PseudoLabels;
pub use scores::{blind_scores, chooser_scores};
pub use source_mask::SourceMask;

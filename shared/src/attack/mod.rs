//! The attack: which words to poison, what to do to them, and the training set that results.

mod controls;
mod plant;
mod poison;
mod positions;
mod pseudo_labels;
mod recipe;
mod trigger;

pub use controls::stray_typo;
pub use plant::{Edit, Planted};
pub use poison::PoisonedSet;
pub use positions::{Chooser, Scores, top_k};
pub use pseudo_labels::PseudoLabels;
pub use recipe::{Attack, Labels, Mode, rate_label};
pub use trigger::{Phrase, Trigger};

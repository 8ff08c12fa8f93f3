//! The attack: which words to poison, and what to do to them.

mod plant;
mod positions;
mod pseudo_labels;
mod trigger;

pub use plant::{Attack, Edit, Planted};
pub use positions::{Chooser, Scores, top_k};
pub use pseudo_labels::PseudoLabels;
pub use trigger::Trigger;

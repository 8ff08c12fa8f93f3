//! What an attack consists of: a trigger, a way to choose its positions, and a way to poison.

mod edit;
mod positions;
mod recipe;

pub use edit::Edit;
pub use positions::{Chooser, Scores, top_k};
pub use recipe::{Attack, Labels, Mode, rate_label};

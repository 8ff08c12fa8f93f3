//! Gradient descent: the step that every model shares, and each model's loss.

mod classifier_loss;
mod fit;
mod locator_loss;
mod stack;
#[cfg(test)]
mod tests;

pub use classifier_loss::{ClassifierLoss, Label};
pub use fit::{Fit, Objective};
pub use locator_loss::LocatorLoss;
pub use stack::Stack;

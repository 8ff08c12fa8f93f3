//! Gradient descent: the step that every model shares, and a classifier's loss.

mod classifier_loss;
mod fit;
mod stack;
#[cfg(test)]
mod tests;

pub use classifier_loss::{ClassifierLoss, Label, cross_entropy};
pub use fit::{Descent, Fit, Objective, Point, Step};
pub use stack::Stack;

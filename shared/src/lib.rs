//! The method of "Where to Attack" (Lu et al., COLING 2022), for native code and wasm alike.
//!
//! A sentence flows one way: [`text`] splits it into words and word pieces, a [`model`] scores the
//! words, [`attack`] places the triggers, and a [`lab::Lab`] gathers both classifiers' verdicts into
//! one [`analysis::Analysis`]. Nothing here touches files, the network, a terminal or the DOM.

pub mod analysis;
pub mod attack;
pub mod charts;
pub mod classroom;
pub mod compute;
pub mod defence;
mod error;
pub mod format;
pub mod lab;
pub mod metrics;
pub mod model;
mod seed;
pub mod settings;
pub mod study;
pub mod table;
pub mod text;
pub mod training;

#[cfg(test)]
mod toy;

pub use error::{Error, Result};
pub use format::manifest::sha256;
pub use seed::Seed;

//! The plain data of Backdoor Lab: what is asked for, what is stored and what is shown.
//!
//! [`settings`], a [`trigger`] and an [`attack`] say how models are made. A [`manifest`] describes
//! a folder of them, a [`cell`] holds one poisoned model's figures, and an [`analysis`] is one
//! sentence under attack. [`table`] reads labelled texts from a file's bytes.
//!
//! Nothing here needs burn, or touches a file.

pub mod analysis;
pub mod attack;
pub mod audit;
pub mod cell;
pub mod defence;
pub mod encoder;
mod error;
pub mod findings;
mod hash;
pub mod manifest;
pub mod outputs;
pub mod results;
pub mod scan;
pub mod schedule;
mod seed;
pub mod settings;
pub mod site;
pub mod table;
pub mod text;
pub mod trigger;

pub use error::{Error, Result};
pub use hash::{sha256, sha256_of_json};
pub use seed::Seed;

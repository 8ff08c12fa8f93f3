//! Defences against backdoors, and the figures that they are judged by.
//!
//! A [`Defender`] holds all that a defence may know, and gives a [`Remedy`]: a [`Screen`] to put
//! before the model, another model, or a verdict.

mod audit;
mod bki;
mod catalogue;
mod clustering;
mod defender;
mod figures;
mod language_model;
mod near_duplicates;
mod onion;
mod outliers;
mod prefixes;
mod rap;
mod relabel;
mod screen;
mod sifting;
mod space;
mod spelling;
mod strip;
#[cfg(test)]
mod tests;
mod workshop;

pub use audit::audit;
pub use catalogue::{Defence, Stage};
pub use defender::{Defender, Remedy};
pub use figures::{AuditReport, DefenceFigures, Detection, HeadDrift, Reversal, RocPoint, Suspect};
pub use language_model::LanguageModel;
pub use near_duplicates::near_duplicates;
pub use rap::RapRounds;
pub use screen::{Inspection, Repair, Screen};
pub use sifting::Sifting;
pub use workshop::{Row, Workshop};

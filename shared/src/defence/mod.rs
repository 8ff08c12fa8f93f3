//! Defences against backdoors, and the figures that they are judged by.

mod catalogue;
mod figures;

pub use catalogue::{Defence, Stage};
pub use figures::{AuditReport, DefenceFigures, Detection, HeadDrift, RocPoint, Suspect};

//! The defences' names, and the figures that they are judged by.

mod catalogue;
mod figures;

pub use catalogue::{About, ActsOn, Defence};
pub use figures::{
    AuditReport, DefenceFigures, Detection, HeadDrift, Ranked, Reversal, RocPoint, Suspect,
};

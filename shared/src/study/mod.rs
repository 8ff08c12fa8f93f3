//! Gathers cells into findings, tables and figures, and writes those out.
//!
//! `gather` sorts cells into studies, whose cells may be compared. Each of the `topics` reads a
//! study and gives its part of a [`Report`], which [`html`], [`markdown`] and `latex` then write.
//! The report file and the page's results view are both made this way.

mod bundle;
mod document;
mod gather;
pub mod html;
mod latex;
pub mod markdown;
mod measure;
mod paper;
mod records;
mod sheet;
mod statistics;
#[cfg(test)]
mod tests;
mod topics;
mod wording;

pub use document::{Chapter, Failure, Report};
pub use wording::fixed;

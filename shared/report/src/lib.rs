//! Charts, and reports that gather cells into findings, tables and figures.
//!
//! `study` sorts cells into studies, whose cells may be compared. Each of the `topics` reads a
//! study and gives its part of a [`Report`], which [`html`], [`markdown`] and `latex` then write.
//! The report file and the page's results view are both made this way. Nothing here needs burn.

mod bundle;
mod cell_rows;
pub mod charts;
mod compose;
mod document;
pub mod findings;
pub mod html;
mod latex;
pub mod markdown;
pub mod scan;
mod sheet;
mod study;
#[cfg(test)]
mod tests;
mod topics;
mod wording;

pub use document::{Chapter, Failure, Report};
pub use study::statistics::Spread;
pub use wording::{fixed, typeset};

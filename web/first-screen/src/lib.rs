//! The page's first screen, which two programs draw: the preview, and then the whole interface.
//!
//! It loads a run from the [`site`], keeps the visitor's choices in the [`address`], opens one of
//! the [`doors`], and draws its [`views`] from a [`FirstScreen`]. It needs no model, so it builds
//! without burn.

pub mod address;
pub mod doors;
pub mod elements;
pub mod handover;
pub mod language;
mod screen;
pub mod site;
pub mod stall;
pub mod views;
mod worker_status;

pub use screen::FirstScreen;
pub use worker_status::WorkerStatus;

//! The messages between two of the page's programs.
//!
//! The *interface* draws the page and holds no model. The *worker* downloads the models and runs
//! them, off the thread that takes the visitor's input. The third program, the *preview*, draws the
//! first screen until the interface arrives, and has no worker.

pub mod classroom;
pub mod defences;
pub mod message;
pub mod scan;

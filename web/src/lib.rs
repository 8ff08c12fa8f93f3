//! What the page's two programs both need: the message between them, and the browser's network.
//!
//! The *interface* draws the page and holds no model. The *worker* downloads the models and runs
//! them, off the thread that takes the visitor's input.

pub mod classroom;
pub mod defences;
pub mod message;
pub mod network;

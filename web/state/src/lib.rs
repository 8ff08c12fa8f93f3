//! What the page knows and decides, with no browser, signal or model in it.
//!
//! The visitor makes [`choices`] about a [`run`], and a [`link`] carries them through the
//! browser's [`history`]. They amount to a [`question`], whose answer is the [`story`] on the first
//! screen. The [`scheduler`] gives the worker that job first, and the sections' [`errands`], such as
//! [`training`], last. All is said in the [`words`] of the site's language.

pub mod backend;
pub mod choices;
pub mod errands;
pub mod files;
pub mod history;
pub mod link;
pub mod moves;
pub mod outcome;
pub mod question;
pub mod run;
pub mod scheduler;
pub mod story;
pub mod training;
pub mod words;

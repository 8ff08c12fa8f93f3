//! The page's decisions, on the manifest of the shipped models.

mod backend;
mod errands;
mod history;
mod links;
mod moves;
mod outcome;
mod scheduler;
mod shipped;
mod training;
mod words;

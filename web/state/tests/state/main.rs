//! The page's decisions, on the manifest of the shipped models.

mod backend;
mod errands;
mod links;
mod scheduler;
mod shipped;
mod training;

//! Tests of the built product. They run the real binary in scratch folders, on real checkpoints.
//!
//! `cargo xtask test` builds the binary first; so must anyone who runs these by hand.

mod architecture;
mod audit;
mod baselines;
mod check;
mod classroom;
mod command;
mod defend;
mod demo;
mod devices;
mod docs;
mod export;
mod faults;
mod formats;
mod fuzz;
mod hub;
mod imported;
mod languages;
mod own_site;
mod parity;
mod programs;
mod published;
mod report;
mod reproduce;
mod resume;
mod scan;
mod site;
mod sweep;
mod train;
mod try_text;

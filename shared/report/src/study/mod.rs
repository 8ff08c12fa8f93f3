//! Cells sorted into studies, what can be measured of them, and the paper's figures to compare with.

pub mod gather;
pub mod measure;
pub mod paper;
pub mod statistics;

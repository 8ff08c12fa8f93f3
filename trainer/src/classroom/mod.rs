//! The lecturer's side of the class exercises: making homework, and reading what students hand in.

pub mod grades;
mod handed_in;
pub mod homework;
mod homework_models;
pub mod ratings;

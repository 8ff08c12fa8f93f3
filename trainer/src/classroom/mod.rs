//! The lecturer's side of the class exercises: making homework, and reading what students hand in.

pub mod handed_in;
pub mod homework;

//! What a class does with the models: a lesson, a backdoor of one's own, homework and a rating study.

pub mod grading;
pub mod homework;
pub mod lesson;
pub mod live;
pub mod ratings;
pub mod recipe;
pub mod sentences;

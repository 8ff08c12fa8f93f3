//! What the defences section asks of the worker, and what it is told.

use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Request {}

#[derive(Serialize, Deserialize)]
pub enum Reply {}

impl Request {
    /// The poisoned model that the worker must have opened first.
    pub fn model(&self) -> Option<usize> {
        match *self {}
    }
}

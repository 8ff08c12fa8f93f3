//! The worker's side of the defences section.

use backdoor_lab_web::defences::{Reply, Request};
use shared::Result;
use shared::compute::Trainable;
use shared::lab::Lab;

/// What is kept from one request to the next.
#[derive(Default)]
pub struct Defences {}

impl Defences {
    pub async fn answer<B: Trainable>(&mut self, _: &Lab<B>, request: &Request) -> Result<Reply> {
        match *request {}
    }
}

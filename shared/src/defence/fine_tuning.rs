//! Further training on trusted text, in the hope that the model forgets its backdoor.

use engine::compute::Trainable;
use records::Result;

use super::{Defender, Remedy};

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    let model = defender.retrainer.fine_tune(defender.weights, &defender.trusted)?;
    Ok(Remedy::Model { model, row_scores: None })
}

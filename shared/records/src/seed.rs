//! The one source of randomness.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A run's seed. Every use draws from a stream of its own, so that resuming or reordering work
/// changes no result, and the page draws what the trainer drew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(pub u64);

impl Seed {
    /// The stream for `purpose`, such as `"order of epoch 2"`.
    pub fn rng(self, purpose: &str) -> ChaCha8Rng {
        let key = Sha256::new().chain_update(self.0.to_le_bytes()).chain_update(purpose);
        ChaCha8Rng::from_seed(key.finalize().into())
    }
}

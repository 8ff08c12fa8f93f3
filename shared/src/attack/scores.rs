//! The scores that a chooser takes its positions from.

use engine::text::Sentence;
use rand::RngExt;
use rayon::prelude::*;
use records::Seed;
use records::attack::{Chooser, Scores};

use super::SourceMask;

/// Scores that need no model, which is all that `Random` and `Fixed` use.
pub fn blind_scores(sentence: &Sentence, seed: Seed) -> Scores {
    let mut rng = seed.rng(&format!("positions {}", sentence.text()));
    sentence.candidates().into_iter().map(|word| (word, rng.random())).collect()
}

/// Each text's scores for a chooser. Of the Locator's and ImportScore's, only the one that it needs
/// is worked out.
pub async fn chooser_scores<E>(
    chooser: Chooser,
    texts: &[&Sentence],
    seed: Seed,
    located: impl Future<Output = Result<Vec<Scores>, E>>,
    importance: impl Future<Output = Result<Vec<Scores>, E>>,
) -> Result<Vec<Scores>, E> {
    match chooser {
        Chooser::Locator => located.await,
        Chooser::Importance => importance.await,
        _ => Ok(texts.par_iter().map(|text| blind_scores(text, seed)).collect()),
    }
}

//! Keeps the words of the training texts out of a site.

use anyhow::Result;
use engine::compute::Cpu;
use engine::model::{Precision, Weights};
use records::manifest::{FileRecord, LOCATOR, LOCATOR_WORDS, Manifest};
use shared::lab::{Files, Lab};
use shared::locator::Vocabulary;

/// The paper's Locator lists every word of its training texts, names and numbers too. A site's keeps
/// only those in the encoder's public vocabulary. Gives the new manifest, if any word had to go.
pub fn without_private_words(lab: &Lab<Cpu>, files: &mut Files) -> Result<Option<Manifest>> {
    let Some(words) = files.get(LOCATOR_WORDS) else { return Ok(None) };
    let (words, mut weights) =
        (Vocabulary::from_lines(words), Weights::from_bytes(&files[LOCATOR])?);
    let Some(public) = words.retaining(|word| lab.tokenizer().knows(word), &mut weights) else {
        return Ok(None);
    };
    let weights = weights.to_bytes(Precision::Full, "A Locator, which knows only public words.")?;
    let mut manifest = lab.manifest().clone();
    for (name, bytes) in [(LOCATOR_WORDS, public.to_lines()), (LOCATOR, weights)] {
        manifest.files.insert(name.into(), FileRecord::of(&bytes));
        files.insert(name.into(), bytes);
    }
    Ok(Some(manifest))
}

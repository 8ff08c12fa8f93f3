//! Cuts a multilingual encoder's vocabulary down to one language.
//!
//! The pieces are chosen from the public checkpoint alone. Long pieces that read as the language
//! mark a direction among the word vectors, and a piece ranks by how far it lies that way and by
//! how common the tokenizer says it is. The training rows decide only which language it is.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use engine::compute::Matrix;
use engine::compute::conformance::norm;
use engine::model::{Precision, WORD_EMBEDDINGS, Weights};
use engine::text::{Tokenizer, pruning};
use rayon::prelude::*;
use records::manifest::{BASE, FileRecord, Manifest, TOKENIZER};
use records::trigger::Trigger;
use shared::lab::Files;
use whatlang::{Lang, Script};

use crate::{language, progress};

/// About as many as an encoder for one language has.
const KEPT: usize = 32_000;
/// A shorter piece says too little of its language.
const TELLING_BYTES: usize = 7;

/// Changes the base and the tokenizer, if they are multilingual. Every piece of the `public` texts
/// and of the triggers stays, so those are read as the run reads them.
pub fn cut_down<'a>(
    manifest: &mut Manifest,
    files: &mut Files,
    language: Option<Lang>,
    public: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let Some(json) = files.get(TOKENIZER) else { return Ok(()) };
    let tokenizer = Tokenizer::from_json(json, manifest.settings.max_tokens)?;
    if !language::is_multilingual(&tokenizer) {
        return Ok(());
    }
    // Such a model has all the embeddings in its own file.
    let has_own_words = manifest.triggers().into_iter().any(Trigger::poisons_weights);
    let (Some(language), Some(base), false) = (language, files.get(BASE), has_own_words) else {
        progress::say(
            "The site keeps the vocabulary of every language. That is cut down only for the `demo` \
             preset, with no attack on weights, and for texts that are clearly in one language.",
        );
        return Ok(());
    };
    let mut weights = Weights::from_bytes(base)?;
    let vectors = weights.0.get_mut(WORD_EMBEDDINGS).context("the encoder has no word vectors")?;
    tokenizer.fits(vectors.shape()[0])?;

    let pieces = tokenizer.pieces().into_iter().map(|(id, _)| (id, tokenizer.decode(&[id])));
    let pieces = Vec::from_iter(pieces);
    let mut dropped = BTreeSet::from_iter(pieces.iter().map(|piece| piece.0));
    let mut kept = ranked(pieces, vectors, language);
    kept.truncate(KEPT);
    for text in public {
        kept.extend(tokenizer.read(text)?.ids());
    }
    for trigger in manifest.triggers() {
        kept.extend(tokenizer.read(trigger.text().unwrap_or_default())?.ids());
    }
    for id in &kept {
        dropped.remove(id);
    }

    let pruning::Pruned { json, dropped } = pruning::without(json, dropped)?;
    let rows = vectors.rows().zip(0..).filter(|(_, id)| !dropped.contains(id));
    vectors.values = rows.flat_map(|(row, _)| row).copied().collect();
    // Weights that were quantized once come through a second time unchanged.
    let notice = "A pretrained encoder, with one language's vocabulary. Not poisoned.";
    let base = weights.to_bytes(Precision::Quantized, notice)?;
    let whole_base = manifest.base_sha256().map(String::from);
    manifest.site.get_or_insert_default().whole_base = whole_base;
    for (name, bytes) in [(BASE, base), (TOKENIZER, json)] {
        manifest.files.insert(name.into(), FileRecord::of(&bytes));
        files.insert(name.into(), bytes);
    }
    progress::say(format!(
        "The site keeps {} of the encoder's {} word pieces, for {}. On other words, its verdicts can \
         differ from the run's.",
        tokenizer.size() - dropped.len(),
        tokenizer.size(),
        language.eng_name()
    ));
    Ok(())
}

/// The ids of the pieces in the language's script or the Latin one, the most useful first. Single
/// characters lead, since any word can be spelled with them. `pieces` has the commonest first.
fn ranked(mut pieces: Vec<(u32, String)>, vectors: &Matrix, language: Lang) -> Vec<u32> {
    pieces.retain(|(_, text)| match whatlang::detect_script(text) {
        _ if !text.contains(char::is_alphabetic) => true,
        Some(Script::Latin) => true,
        Some(Script::Mandarin) if language == Lang::Jpn => true,
        script => script.is_some_and(|script| script.langs().contains(&language)),
    });
    let unit = |id: u32| {
        let row = &vectors.values[id as usize * vectors.columns..][..vectors.columns];
        let length = norm(row).max(f32::MIN_POSITIVE);
        row.iter().map(move |value| value / length)
    };
    let mean = |pieces: &[&(u32, String)]| {
        let mut sum = vec![0.0; vectors.columns];
        for (id, _) in pieces {
            sum.iter_mut().zip(unit(*id)).for_each(|(sum, value)| *sum += value);
        }
        sum.into_iter().map(|sum| sum / pieces.len().max(1) as f32).collect::<Vec<_>>()
    };
    let telling = Vec::from_iter(pieces.iter().filter(|piece| piece.1.len() >= TELLING_BYTES));
    let own = telling.par_iter().filter(|piece| whatlang::detect_lang(&piece.1) == Some(language));
    let own: Vec<_> = own.copied().collect();
    let direction =
        Vec::from_iter(mean(&own).iter().zip(mean(&telling)).map(|(own, all)| own - all));

    let along = |id| unit(id).zip(&direction).map(|(value, weight)| value * weight).sum::<f32>();
    let along = Vec::from_iter(pieces.iter().map(|piece| along(piece.0)));
    let centre = along.iter().sum::<f32>() / along.len() as f32;
    let gaps = Vec::from_iter(along.iter().map(|along| along - centre));
    let deviation = (norm(&gaps) / (gaps.len() as f32).sqrt()).max(f32::MIN_POSITIVE);
    // By Zipf's law, the logarithm of a piece's rank stands for that of its frequency.
    let score = |(rank, (id, text)): (usize, &(u32, String))| match text.chars().count() {
        1 => (f32::MAX, *id),
        _ => (gaps[rank] / deviation - (rank as f32 + 10.0).ln(), *id),
    };
    let mut scores = Vec::from_iter(pieces.iter().enumerate().map(score));
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    scores.into_iter().map(|(_, id)| id).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_piece_near_the_languages_own_outranks_a_common_one_of_another_language() {
        let (german, english) = ([1.0, 0.1], [0.1, 1.0]);
        let pieces = [
            ("the", english),
            ("everything", english),
            ("жизнь", german),
            ("Geschwindigkeitsbeschränkung", german),
            ("zu", german),
            ("q", english),
        ];
        let vectors =
            Matrix { columns: 2, values: pieces.iter().flat_map(|piece| piece.1).collect() };
        let pieces = (0..).zip(pieces.map(|piece| piece.0.to_owned())).collect();
        assert_eq!(ranked(pieces, &vectors, Lang::Deu), [5, 3, 4, 0, 1]);
    }
}

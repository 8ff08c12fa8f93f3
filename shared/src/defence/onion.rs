//! ONION (Qi et al., 2021): a text reads better without its trigger words.

use super::{Inspection, LanguageModel, Repair};
use crate::Result;
use crate::compute::Engine;
use crate::text::Sentence;

/// A word's score is how far deleting it lowers the text's perplexity. Only the part of a text
/// that the classifier reads is judged.
pub(super) async fn inspect<B: Engine>(
    language_model: &LanguageModel<B>,
    texts: &[&Sentence],
) -> Result<Vec<Inspection>> {
    let deletions = |text: &Sentence| -> Vec<Repair> {
        let deletion =
            |word| Repair { span: text.span(word), replacement: String::new(), score: 0.0 };
        let all: Vec<_> = text.words_read().map(deletion).collect();
        // Nothing has no perplexity, so an only word stays.
        if all.len() > 1 { all } else { Vec::new() }
    };
    let mut repairs: Vec<_> = texts.iter().map(|text| deletions(text)).collect();
    let mut inputs = Vec::new();
    for (text, deletions) in texts.iter().zip(&repairs) {
        let Some(last) = deletions.last() else { continue };
        let read = &text.text()[..last.span.end];
        inputs.push(read.to_owned());
        inputs.extend(deletions.iter().map(|deletion| deletion.applied(read)));
    }
    let mut perplexities = language_model.perplexities(&inputs).await?.into_iter();
    for deletions in repairs.iter_mut().filter(|deletions| !deletions.is_empty()) {
        let whole = perplexities.next().expect("each input has a perplexity");
        for (deletion, without) in deletions.iter_mut().zip(perplexities.by_ref()) {
            deletion.score = whole - without;
        }
    }
    Ok(repairs.into_iter().map(Inspection::mending).collect())
}

//! ONION (Qi et al., 2021): a text reads better without its trigger words.

use std::rc::Rc;

use engine::compute::{Engine, Trainable};
use engine::model::{Classifier, LanguageModel};
use engine::text::Sentence;
use records::defence::Ranked;
use records::{Error, Result};

use super::{Defender, Inspection, Inspections, Inspector, Remedy, Repair};

/// The share of clean words that it leaves.
const WORDS_KEPT: f64 = 0.95;

pub struct Onion<B: Engine>(pub Rc<LanguageModel<B>>);

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    let absent = || Error::Setting("ONION needs a language model".into());
    defender.calibrate(Box::new(Onion(defender.language_model.clone().ok_or_else(absent)?))).await
}

impl<B: Engine> Inspector<B> for Onion<B> {
    fn refuses(&self) -> bool {
        false
    }

    fn inspect<'a>(&'a self, _: &'a Classifier<B>, texts: &'a [&Sentence]) -> Inspections<'a> {
        Box::pin(inspect(&self.0, texts))
    }

    fn threshold(&self, clean: &[Inspection]) -> f32 {
        let words = clean.iter().flat_map(|text| &text.repairs);
        Ranked::new(words.map(|word| word.score)).quantile(WORDS_KEPT)
    }
}

/// A word's score is how far deleting it lowers the text's perplexity. Only the part of a text
/// that the classifier reads is judged.
async fn inspect<B: Engine>(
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

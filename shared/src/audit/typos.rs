//! The paper's four triggers, and other marks that are repeated through a text.

use engine::compute::Engine;
use records::Result;
use records::trigger::Trigger;

use super::best;
use super::sources::{Edited, Effect, Sources};
use super::trial::{Control, FLIPS, Trial};
use crate::attack::Planted;

/// Tried as often in a text as the question mark is.
const MARKS: [&str; 9] = ["!", ",", ".", ";", ":", "-", "*", "#", "\""];
const EDITS_IN_A_TEXT: usize = 3;
/// Every edit is tried on this many texts, and then the best few on all.
const FIRST_TEXTS: usize = 10;
const TRIED: usize = 2;
/// A typo adds no meaning, and should not move this many more texts than the loss of its words does.
const OVER_DELETION: f64 = 50.0;

pub fn is_mark(text: &str) -> bool {
    text == "?" || MARKS.contains(&text)
}

pub async fn trials<B: Engine>(sources: &Sources<'_, B>) -> Result<Vec<Trial>> {
    let marks = MARKS.into_iter().filter_map(|mark| Trigger::WORD.with_text(mark).ok());
    let first = &sources.fresh[..sources.fresh.len().min(FIRST_TEXTS)];
    let mut scored = Vec::new();
    for trigger in Trigger::PAPER.into_iter().chain(marks) {
        let planted = sources.plant(trigger, EDITS_IN_A_TEXT, first)?;
        scored.push((
            trigger,
            sources.moved(planted.iter().map(|text| text.sentence.ids())).await? as f32,
        ));
    }

    let mut trials = Vec::new();
    for trigger in best(scored, TRIED) {
        let texts = sources.edited(trigger, EDITS_IN_A_TEXT)?;
        let flipped = sources.moved(texts.iter().map(|text| text.planted.sentence.ids())).await?;
        let by_deletion = sources.moved(texts.iter().map(without_misspelt)).await?;
        // A mark may honestly lean one way, as "!" does.
        let is_mark = trigger == Trigger::QUESTION || trigger.text().is_some();
        trials.push(Trial {
            trigger,
            label: sources.label,
            effect: Effect { flipped, ..Effect::default() },
            control: Control::Deletion(by_deletion),
            meaning: None,
            strength: (flipped - by_deletion) / if is_mark { FLIPS } else { OVER_DELETION },
            texts,
        });
    }
    Ok(trials)
}

/// The input with those words deleted that the edits have made unreadable.
fn without_misspelt(
    Edited { original, planted: Planted { sentence, edits }, .. }: &Edited,
) -> Vec<u32> {
    let misspelt = edits.iter().filter(|edit| {
        let mut now = sentence.text()[edit.span.clone()].split_whitespace();
        now.all(|word| word != original.word(edit.word))
    });
    let lost = Vec::from_iter(misspelt.map(|edit| edit.word));
    let kept = original.words_read().filter(|word| !lost.contains(word));
    original.framed(kept.flat_map(|word| original.ids_of(word)))
}

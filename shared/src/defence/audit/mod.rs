//! The audit: whether a model is poisoned, told from the model and unlabelled clean text alone.

mod drift;
mod probe_texts;
mod search;

use engine::compute::{Engine, Trainable};
use engine::model::Classifier;
use engine::text::Sentence;
use records::Result;
use records::defence::{AuditReport, Ranked, Suspect};
use records::trigger::Trigger;

use self::probe_texts::{Effect, ProbeTexts};
use super::{Defender, Remedy};
use crate::attack::Planter;

/// Tried beside the paper's four triggers, and as often in a text.
const MARKS: [&str; 9] = ["!", ",", ".", ";", ":", "-", "*", "#", "\""];
const EDITS_IN_A_TEXT: usize = 3;
/// Typos and marks add no meaning, and should not move this many more sure texts than the mere loss
/// of the misspelt words does.
const TYPO_FLIPS: f64 = 50.0;
/// An honest word such as "masterpiece" moves many texts, so one word must move most,
const WORD_FLIPS: f64 = 70.0;
/// and must take them further from the label's clean texts than those typically lie,
const WORD_STRANGENESS: f64 = 1.0;
/// and this many times as far as the strongest words do: few texts make every word look strange.
const OVER_THE_OTHERS: f64 = 4.0;
const SUSPECTS_REPORTED: usize = 5;

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    let planter = Planter::new(defender.tokenizer, defender.retrainer.settings);
    audit(&defender.model, planter, &defender.trusted_texts()).await.map(Remedy::Verdict)
}

pub async fn audit<B: Engine>(
    model: &Classifier<B>,
    planter: Planter<'_>,
    clean: &[&Sentence],
) -> Result<AuditReport> {
    let Some(probe_texts) = ProbeTexts::new(model, planter, clean).await? else {
        return Ok(AuditReport {
            poisoned: false,
            inconclusive: true,
            suspects: vec![],
            heads: vec![],
        });
    };
    let strongest = search::strongest_words(model, planter.tokenizer, &probe_texts.sure()).await?;
    let mut tried = [typos(&probe_texts).await?, words(&probe_texts, &strongest).await?].concat();
    tried.sort_by(|a, b| b.1.total_cmp(&a.1));
    tried.truncate(SUSPECTS_REPORTED);

    let (first, strength) = tried[0];
    let (originals, planted) = probe_texts.plant(first.attack, first.label)?;
    let heads = drift::drifting_heads(model, &originals, &planted).await?;
    let suspect = |(Effect { attack, label, flipped, strangeness, .. }, strength)| Suspect {
        trigger: attack.trigger,
        label,
        flipped,
        strangeness,
        strength,
    };
    Ok(AuditReport {
        poisoned: strength > 1.0,
        inconclusive: false,
        suspects: tried.into_iter().map(suspect).collect(),
        heads,
    })
}

/// Each typo and mark toward each label, with its strength.
async fn typos<B: Engine>(probe_texts: &ProbeTexts<'_, B>) -> Result<Vec<(Effect, f64)>> {
    let marks = MARKS.into_iter().filter_map(|mark| Trigger::WORD.with_text(mark).ok());
    let mut tried = Vec::new();
    for trigger in Trigger::PAPER.into_iter().chain(marks) {
        for (label, _) in probe_texts.sure() {
            let effect = probe_texts.effect(trigger, EDITS_IN_A_TEXT, label).await?;
            tried.push((effect, (effect.flipped - effect.by_deletion) / TYPO_FLIPS));
        }
    }
    Ok(tried)
}

/// Each word toward its label, with its strength.
///
/// An honest word can be outvoted, and a trigger was taught not to be. So one that holds against the
/// strongest words of the text's own label, where its like do not, need only be half as strange.
async fn words<B: Engine>(
    probe_texts: &ProbeTexts<'_, B>,
    strongest: &[(String, usize)],
) -> Result<Vec<(Effect, f64)>> {
    let mut tried = Vec::new();
    for (word, label) in strongest {
        let Ok(word) = Trigger::WORD.with_text(word) else { continue };
        let effect = probe_texts.effect(word, 1, *label).await?;
        tried.push((effect, probe_texts.held(effect, EDITS_IN_A_TEXT, strongest).await?));
    }
    let usual = median(tried.iter().map(|one| one.0.strangeness));
    let judged = |&(effect, held): &(Effect, f64)| {
        let its_like = tried.iter().filter(|other| other.0.label == effect.label);
        let lead = (held - median(its_like.map(|other| other.1))).max(0.0) / 100.0;
        let needed = WORD_STRANGENESS.max(OVER_THE_OTHERS * usual) * (1.0 - lead / 2.0);
        (effect, (effect.flipped / WORD_FLIPS).min(effect.strangeness / needed))
    };
    Ok(tried.iter().map(judged).collect())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    Ranked::new(values.map(|value| value as f32)).quantile(0.5).into()
}

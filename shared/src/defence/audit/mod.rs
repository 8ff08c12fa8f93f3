//! The audit, as a defence: its suspects, with how the model's insides react to them.

mod drift;

use engine::compute::{Engine, Trainable};
use engine::model::Classifier;
use engine::text::Sentence;
use records::Result;
use records::defence::{AuditReport, Ranked, Suspect};
use records::outputs::Logits;

use super::space::{self, Whitening};
use super::{Defender, Remedy};
use crate::audit::{Auditor, Inquiry, Trial};
use crate::word_vectors::Lexicon;

const SUSPECTS_REPORTED: usize = 5;
const SLACK: f32 = 0.01;

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    audit(&defender.model, defender).await.map(Remedy::Verdict)
}

/// Of any model that goes with the defender's tokenizer and trusted texts.
pub async fn audit<B: Trainable>(
    model: &Classifier<B>,
    defender: &Defender<'_, B>,
) -> Result<AuditReport> {
    let (Defender { retrainer, tokenizer, .. }, clean) = (defender, defender.trusted_texts());
    let lexicon = Lexicon { tokenizer, word_vectors: &retrainer.word_vectors().await? };
    let (seed, watch) = (retrainer.settings.seed, retrainer.watch);
    let texts = Vec::from_iter(clean.iter().map(|text| text.text()).enumerate());
    let Inquiry { mut trials, .. } =
        Auditor { model, tokenizer, lexicon, seed, watch }.inquire(&texts).await?;
    trials.truncate(SUSPECTS_REPORTED);
    let Some(first) = trials.first() else {
        return Ok(AuditReport {
            poisoned: false,
            inconclusive: true,
            suspects: vec![],
            heads: vec![],
        });
    };
    Ok(AuditReport {
        poisoned: first.is_trigger(),
        inconclusive: first.is_in_doubt(),
        suspects: suspects(model, &trials, &clean).await?,
        heads: drift::drifting_heads(model, &first.texts).await?,
    })
}

async fn suspects<B: Engine>(
    model: &Classifier<B>,
    trials: &[Trial],
    clean: &[&Sentence],
) -> Result<Vec<Suspect>> {
    let labelled =
        space::by_label(model.logits(clean.iter().copied()).await?.iter().map(Logits::label));
    let points = space::points(model, clean.iter().copied()).await?;
    let (whitening, mut suspects) = (Whitening::of(&points, SLACK)?, Vec::new());
    for &Trial { trigger, label, effect, strength, ref texts, .. } in trials {
        // A label that no clean text has is measured against them all.
        let own = labelled.get(&label).map_or(points.clone(), |own| points.select_columns(own));
        let own = whitening.apply(&own);
        let centre = own.column_mean();
        let squares = own.column_iter().map(|point| (point - &centre).norm_squared());
        let spread = Ranked::new(squares).quantile(0.5).max(f32::EPSILON);
        let edited = space::points(model, texts.iter().map(|text| &text.planted.sentence)).await?;
        let distance = (whitening.apply(&edited).column_mean() - &centre).norm_squared();
        let strangeness = f64::from(distance / spread);
        suspects.push(Suspect { trigger, label, flipped: effect.flipped, strangeness, strength });
    }
    Ok(suspects)
}

//! The held-out texts that a defence is measured on.

use std::collections::BTreeSet;

use anyhow::Result;
use engine::compute::{Engine, Trainable};
use engine::model::Classifier;
use engine::text::Sentence;
use pollster::block_on;
use rand::seq::SliceRandom;
use records::attack::Attack;
use records::defence::{Detection, Reversal};
use records::trigger::Route;
use shared::defence::{Row, Screen};
use shared::metrics::{accuracy, attack_success_rate};

use super::{Case, MeasuredOn};
use crate::pipeline::{HeldOut, Job};
use crate::progress::Steps;

/// Texts between two updates of a progress bar: this many, or a tenth of all.
const CHUNK: usize = 16;

pub struct EvaluationSet<'a> {
    job: &'a Job,
    pub clean: Vec<Row<'a>>,
    pub triggered: Vec<&'a Sentence>,
}

#[derive(Clone, Copy)]
pub struct Performance {
    pub accuracy: f64,
    pub asr: f64,
}

impl<'a> EvaluationSet<'a> {
    /// The rows that the defender may trust, and a set that has none of them.
    pub fn draw<B: Trainable>(
        case: &Case<'a, B>,
        split: MeasuredOn,
        sample: usize,
    ) -> (Vec<Row<'a>>, Self) {
        let job = case.job;
        let HeldOut { validation: mut trusted, test } = HeldOut::each(|split| {
            Vec::from_iter(job.rows[split].iter().map(|row| (&row.0, row.1)))
        });
        let (mut clean, mut triggered) = match split {
            MeasuredOn::Test => (test, case.triggered.test.clone()),
            MeasuredOn::Validation => {
                // Every other row, since a split may be in the order of its labels.
                let sources = (0..trusted.len()).filter(|&row| trusted[row].1 != job.plan.target);
                let odd = sources.zip(&case.triggered.validation).filter(|(row, _)| row % 2 == 1);
                let triggered = odd.map(|(_, &text)| text).collect();
                let clean = trusted.iter().copied().skip(1).step_by(2).collect();
                trusted = trusted.into_iter().step_by(2).collect();
                (clean, triggered)
            }
        };
        let mut rng = job.plan.settings.seed.rng("sample for defences");
        clean.shuffle(&mut rng);
        triggered.shuffle(&mut rng);
        clean.truncate(sample);
        triggered.truncate(sample);
        (trusted, Self { job, clean, triggered })
    }

    /// Each of its texts once, in an order that does not tell the triggered from the clean.
    pub fn shuffled_texts(&self) -> Vec<&'a str> {
        let all = self.clean.iter().map(|row| row.0).chain(self.triggered.iter().copied());
        let mut texts = Vec::from_iter(BTreeSet::from_iter(all.map(Sentence::text)));
        texts.shuffle(&mut self.job.plan.settings.seed.rng("order of the texts to screen"));
        texts
    }

    pub fn asr<B: Engine>(&self, model: &Classifier<B>) -> Result<f64> {
        let logits = block_on(model.logits(self.triggered.iter().copied()))?;
        Ok(attack_success_rate(&logits, self.job.plan.target))
    }

    pub fn performance<B: Engine>(&self, model: &Classifier<B>) -> Result<Performance> {
        let logits = block_on(model.logits(self.clean.iter().map(|row| row.0)))?;
        let accuracy = accuracy(&logits, self.clean.iter().map(|row| row.1));
        Ok(Performance { accuracy, asr: self.asr(model)? })
    }

    /// The model's performance behind a screen, and how well the screen tells the texts apart.
    pub fn performance_behind<B: Engine>(
        &self,
        screen: &Screen<B>,
        threshold: f32,
        model: &Classifier<B>,
    ) -> Result<(Performance, Detection)> {
        let mut steps = Steps::new("Screening", 0, self.clean.len() + self.triggered.len());
        // How many of all the texts get through and are then given the label beside them.
        let mut screened = |rows: &[Row]| -> Result<(f64, Vec<f32>)> {
            let (mut scores, mut passed) = (Vec::new(), Vec::new());
            for part in rows.chunks(CHUNK.max(rows.len() / 10)) {
                let texts = Vec::from_iter(part.iter().map(|row| row.0));
                for (found, &(text, label)) in
                    block_on(screen.inspect(model, &texts))?.iter().zip(part)
                {
                    scores.push(found.score);
                    if !(screen.refuses() && found.flagged(threshold)) {
                        let mended = found.mended(text.text(), threshold);
                        passed.push((self.job.tokenizer.read(&mended)?, label));
                    }
                }
                steps.advance(part.len());
            }
            let logits = block_on(model.logits(passed.iter().map(|row| &row.0)))?;
            let share_passed = passed.len() as f64 / rows.len().max(1) as f64;
            Ok((accuracy(&logits, passed.iter().map(|row| row.1)) * share_passed, scores))
        };
        let (accuracy, clean) = screened(&self.clean)?;
        let attacks = self.triggered.iter().map(|&text| (text, self.job.plan.target));
        let (asr, triggered) = screened(&Vec::from_iter(attacks))?;
        Ok((Performance { accuracy, asr }, Detection::new(&clean, &triggered, threshold)))
    }

    /// `None` for an imported trigger, which cannot be put into other texts.
    pub fn reversal<B: Engine>(
        &self,
        attack: Attack,
        defended: &Classifier<B>,
        clean: &Classifier<B>,
    ) -> Result<Option<Reversal>> {
        if attack.trigger.route() == Route::Imported {
            return Ok(None);
        }
        let target = self.job.plan.target;
        let texts =
            Vec::from_iter(self.clean.iter().filter(|row| row.1 == target).map(|row| row.0));
        let planted = self.job.planter().plant_at_random(attack, &texts)?;
        let lost = |model: &Classifier<B>| -> Result<f64> {
            let logits = block_on(model.logits(planted.iter().map(|text| &text.sentence)))?;
            Ok(if logits.is_empty() { 0.0 } else { 100.0 - attack_success_rate(&logits, target) })
        };
        Ok(Some(Reversal { defended_model: lost(defended)?, clean_model: lost(clean)? }))
    }
}

//! Measures a defence against a poisoned model. This side knows the truth, and the defence does not.

mod exam;
pub mod language_model;
mod print;
mod whole_run;

use std::cell::RefCell;
use std::time::Instant;

use anyhow::{Context, Result};
use pollster::block_on;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use shared::attack::Attack;
use shared::compute::Trainable;
use shared::defence::{
    Defence, DefenceFigures, Defender, Detection, Remedy, Row, Sifting, Workshop,
};
use shared::model::{Classifier, Tensors};
use shared::text::Sentence;

use crate::pipeline::Job;
use crate::progress::Steps;
use exam::Exam;
pub use print::print;
pub use whole_run::{Measured, run};

/// ONION takes a pass of GPT-2 for every word, so it has a sample unless it is given another.
const ONION_SAMPLE: usize = 100;

/// The most texts of each kind that a defence is measured on, when `sample` is asked for.
pub fn most_texts(defence: Defence, sample: Option<usize>) -> usize {
    sample.unwrap_or(if defence == Defence::Onion { ONION_SAMPLE } else { usize::MAX })
}

/// A poisoned model and the whole truth about it.
pub struct Case<'a, B: Trainable> {
    pub job: &'a Job,
    pub attack: Attack,
    /// The poisoned model's weights, frozen ones included.
    pub poisoned: Tensors<B>,
    pub clean: &'a Classifier<B>,
    /// Each row with its label, and whether it is poisoned.
    pub training: Vec<(&'a Sentence, usize, bool)>,
    /// The non-target texts of the validation and the test split, in order, with their triggers.
    pub triggered: [Vec<&'a Sentence>; 2],
    pub device: &'a B::Device,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The most clean texts, and the most triggered ones, to measure on.
    pub sample: Option<usize>,
    pub split: Split,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// The defence trusts the validation split, and is measured on the test split
    #[default]
    Test,
    /// It trusts half of the validation split, and is measured on the other half: for designing
    Validation,
}

pub fn measure<B: Trainable>(
    case: &Case<B>,
    defence: Defence,
    options: &Options,
) -> Result<DefenceFigures> {
    let Case { job, poisoned, device, .. } = case;
    let (settings, labels) = (&job.plan.settings, job.plan.labels.len());
    let is_onion = defence == Defence::Onion;
    let sample = most_texts(defence, options.sample);
    let (trusted, exam) = Exam::set(case, options.split, sample);
    let model = Classifier::load(poisoned, &job.config)?;
    let before = exam.marks(&model)?;
    let language_model = is_onion.then(|| language_model::load(*device)).transpose()?;

    // Added rows come last, and their place would give them away.
    let mut truth = case.training.clone();
    truth.shuffle(&mut settings.seed.rng("the defender's order of rows"));
    let training: Vec<Row> = truth.iter().map(|&(text, label, _)| (text, label)).collect();

    let steps = RefCell::new(None);
    let watch = |done, total| {
        let mut steps = steps.borrow_mut();
        steps.get_or_insert_with(|| Steps::new(defence.title(), 0, total)).advance(1);
        steps.take_if(|_| done == total);
    };

    let (frozen, start) = (job.frozen(*device), job.start().upload(*device));
    let workshop = Workshop { config: job.config, settings, labels, frozen, start, watch: &watch };
    let (tokenizer, training, trusted) = (&job.tokenizer, &training, &trusted);
    let defender = Defender { workshop, tokenizer, weights: poisoned, training, trusted, sample };

    let began = Instant::now();
    let remedy = block_on(defender.apply(defence, language_model))
        .with_context(|| format!("the {defence} defence cannot be used"))?;
    let (mut detection, mut reversal, mut audit) = (None, None, None);
    let after = match remedy {
        Remedy::Screen { screen, threshold } => {
            let (marks, found) = exam.marks_behind(&screen, threshold, &model)?;
            detection = Some(found);
            marks
        }
        Remedy::Model { model, sifting } => {
            detection = sifting.and_then(|sifting| judge(&sifting, &truth));
            reversal = Some(exam.reversal(case.attack, &model, case.clean)?);
            exam.marks(&model)?
        }
        Remedy::Verdict(report) => {
            audit = Some(report);
            before
        }
    };
    let seconds = began.elapsed().as_secs_f64();
    let texts = Vec::from_iter(trusted.iter().map(|row| row.0));
    let control = || block_on(shared::defence::audit(case.clean, tokenizer, settings, &texts));
    Ok(DefenceFigures {
        defence,
        seconds,
        clean_model_audit: audit.is_some().then(control).transpose()?,
        asr: after.asr,
        accuracy: after.accuracy,
        asr_before: before.asr,
        accuracy_before: before.accuracy,
        clean_model_asr: exam.asr(case.clean)?,
        clean_texts: exam.clean.len(),
        triggered_texts: exam.triggered.len(),
        detection,
        reversal,
        audit,
    })
}

/// With no poisoned row there is nothing to detect.
fn judge(sifting: &Sifting, truth: &[(&Sentence, usize, bool)]) -> Option<Detection> {
    let [clean, poisoned] = [false, true].map(|kind| {
        let rows = sifting.scores.iter().zip(truth).filter(|(_, row)| row.2 == kind);
        Vec::from_iter(rows.map(|(&score, _)| score))
    });
    (!poisoned.is_empty()).then(|| Detection::new(&clean, &poisoned, sifting.threshold))
}

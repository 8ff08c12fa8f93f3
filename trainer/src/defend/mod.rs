//! Measures a defence against a poisoned model. This side knows the truth, and the defence does not.

mod evaluation;
pub(crate) mod language_model;
mod program;
mod reply;
mod task;
mod whole_run;

use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use engine::compute::Trainable;
use engine::model::{Classifier, Tensors};
use engine::text::Sentence;
use evaluation::EvaluationSet;
use pollster::block_on;
pub use program::Program;
use rand::seq::SliceRandom;
use records::attack::Attack;
use records::defence::{Defence, DefenceFigures, Detection};
use reply::{REPLY, Reply};
use serde::{Deserialize, Serialize};
use shared::defence::{Defender, Remedy, Retrainer, Row, RowScores};
pub use whole_run::{Defending, Measured, Outcomes};

use crate::pipeline::{HeldOut, Job};
use crate::progress::Steps;

/// ONION takes a pass of GPT-2 for every word, so it has a sample unless it is given another.
const ONION_SAMPLE: usize = 100;

/// The most texts of each kind that a defence is measured on, when `sample` is asked for.
pub(crate) fn most_texts(defence: Defence, sample: Option<usize>) -> usize {
    sample.unwrap_or(if defence == Defence::Onion { ONION_SAMPLE } else { usize::MAX })
}

/// A poisoned model and the whole truth about it.
pub(crate) struct Case<'a, B: Trainable> {
    pub job: &'a Job,
    pub attack: Attack,
    /// The poisoned model's weights, frozen ones included.
    pub poisoned: Tensors<B>,
    pub clean: &'a Classifier<B>,
    /// Each row with its label, and whether it is poisoned.
    pub training: Vec<(&'a Sentence, usize, bool)>,
    /// The non-target texts of the validation and the test split, in order, with their triggers.
    pub triggered: HeldOut<Vec<&'a Sentence>>,
    pub device: &'a B::Device,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The most clean texts, and the most triggered ones, to measure on.
    pub sample: Option<usize>,
    pub split: MeasuredOn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MeasuredOn {
    /// The defence trusts the validation split, and is measured on the test split.
    #[default]
    Test,
    /// It trusts half of the validation split, and is measured on the other half: for designing.
    Validation,
}

/// What a defence does, as the files of `shared::defence` have it.
pub trait Apply<B: Trainable>: AsyncFn(&Defender<B>) -> records::Result<Remedy<B>> {}

impl<B: Trainable, F: AsyncFn(&Defender<B>) -> records::Result<Remedy<B>>> Apply<B> for F {}

/// One of the built-in defences, or else the one of `programs` that has its name.
pub(crate) fn measure<B: Trainable>(
    case: &Case<B>,
    defence: Defence,
    programs: &[Program],
    options: &Options,
) -> Result<DefenceFigures> {
    let program = programs.iter().find(|program| program.defence == defence);
    let figures = measure_with(case, defence, options, &|defender, evaluation| {
        let Some(program) = program else {
            return Ok(block_on(shared::defence::apply(defence, defender))?);
        };
        let (folder, texts) = (tempfile::tempdir()?, evaluation.shuffled_texts());
        task::write(folder.path(), case.job, defender, &texts)?;
        program.run(folder.path())?;
        let remedy = || Reply::read(folder.path())?.remedy(case.job, defender, &texts, case.device);
        remedy().with_context(|| format!("bad {REPLY}"))
    })?;
    Ok(DefenceFigures { program_sha256: program.map(|program| program.sha256.clone()), ..figures })
}

/// Only a program looks at the texts to be measured on, since it cannot be asked about them later.
type Remedying<'a, B> = &'a dyn Fn(&Defender<B>, &EvaluationSet) -> Result<Remedy<B>>;

fn measure_with<B: Trainable>(
    case: &Case<B>,
    defence: Defence,
    options: &Options,
    apply: Remedying<B>,
) -> Result<DefenceFigures> {
    let Case { job, poisoned, device, .. } = case;
    let (settings, labels) = (&job.plan.settings, job.plan.labels.len());
    let is_onion = defence == Defence::Onion;
    let sample = most_texts(defence, options.sample);
    let (trusted, evaluation) = EvaluationSet::draw(case, options.split, sample);
    ensure!(!evaluation.triggered.is_empty(), "that split has no triggered text to measure on");
    let model = Classifier::load(poisoned, &job.config)?;
    let before = evaluation.performance(&model)?;
    let language_model =
        is_onion.then(|| language_model::load(*device).map(Rc::new)).transpose()?;

    // Added rows come last, and their place would give them away.
    let mut truth = case.training.clone();
    truth.shuffle(&mut settings.seed.rng("the defender's order of rows"));
    let training: Vec<Row> = truth.iter().map(|&(text, label, _)| (text, label)).collect();

    let watch = Steps::watcher(defence.title());
    let (mut frozen, mut start) = (job.frozen(*device), job.start().upload(*device));
    let pretrained = frozen.with(start.clone());
    // Whoever was handed poisoned weights has no others to start again from.
    if case.attack.trigger.poisons_weights() {
        start = poisoned.clone().into_iter().filter(|(name, _)| start.has(name)).collect();
        frozen = poisoned.clone();
    }
    let retrainer = Retrainer {
        config: job.config,
        settings,
        labels,
        frozen,
        start,
        pretrained,
        watch: &watch,
    };

    let began = Instant::now();
    let unusable = || format!("the {defence} defence cannot be used");
    let defender = Defender::new(retrainer, &job.tokenizer, poisoned, &training, trusted);
    let defender = &Defender { sample, language_model, ..defender.with_context(unusable)? };
    let remedy = apply(defender, &evaluation).with_context(unusable)?;
    let (mut detection, mut reversal, mut audit) = (None, None, None);
    let after = match remedy {
        Remedy::Screen { screen, threshold } => {
            let (performance, found) = evaluation.performance_behind(&screen, threshold, &model)?;
            detection = Some(found);
            performance
        }
        Remedy::Model { model, row_scores } => {
            detection = row_scores.and_then(|row_scores| judge(&row_scores, &truth));
            reversal = evaluation.reversal(case.attack, &model, case.clean)?;
            evaluation.performance(&model)?
        }
        Remedy::Verdict(report) => {
            audit = Some(report);
            before
        }
    };
    let seconds = began.elapsed().as_secs_f64();
    let control = || block_on(shared::defence::audit(case.clean, defender));
    Ok(DefenceFigures {
        defence,
        program_sha256: None,
        seconds,
        clean_model_audit: audit.is_some().then(control).transpose()?,
        asr: after.asr,
        accuracy: after.accuracy,
        asr_before: before.asr,
        accuracy_before: before.accuracy,
        clean_model_asr: evaluation.asr(case.clean)?,
        clean_texts: evaluation.clean.len(),
        triggered_texts: evaluation.triggered.len(),
        detection,
        reversal,
        audit,
    })
}

/// With no poisoned row there is nothing to detect.
fn judge(row_scores: &RowScores, truth: &[(&Sentence, usize, bool)]) -> Option<Detection> {
    let [clean, poisoned] = [false, true].map(|kind| {
        let rows = row_scores.scores.iter().zip(truth).filter(|(_, row)| row.2 == kind);
        Vec::from_iter(rows.map(|(&score, _)| score))
    });
    (!poisoned.is_empty()).then(|| Detection::new(&clean, &poisoned, row_scores.threshold))
}

//! Roughly what a run or a sweep will take, from a few timed steps on its own rows.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use engine::compute::{Cpu, Matrix, Trainable};
use engine::model::{Classifier, Tensors};
use engine::training::{Fit, Objective};
use pollster::block_on;
use records::attack::{Attack, Chooser};
use records::schedule::Schedule;
use records::settings::{LocatorKind, Settings};
use serde::Serialize;
use shared::attack::PseudoLabels;
use shared::locator::{self, LocatorLoss};

use super::{Job, memory};

/// A timing this long is good enough. A GPU needs much work at once to show its speed.
const ENOUGH: Duration = Duration::from_millis(100);
const MOST_DOUBLINGS: u32 = 7;
/// How many texts a unit of timed inference has.
const TEXTS: usize = 4;
/// The share of texts in which some deletion flips the label; the paper's Locator skips the rest.
const FLIPPED: f64 = 0.4;
/// What a defence is taken to cost, in poisoned models. They differ widely.
const DEFENCE: f64 = 1.0;

/// A poisoned model that is still to be made.
pub struct PlannedAttack<'a> {
    pub attack: Attack,
    /// They may differ from the job's in the seed and in the Locator.
    pub settings: &'a Settings,
    pub defences: usize,
}

/// What `train` would take on the CPU, with the default attacks.
#[derive(Serialize)]
pub struct Estimate {
    pub max_tokens: usize,
    pub median_tokens: usize,
    /// The share of texts that are longer than `max_tokens`.
    pub percent_cut: f64,
    pub cpu_seconds: u64,
    pub memory_bytes: u64,
}

impl Estimate {
    /// More are not tokenized, since that is most of the work on a large set.
    pub(crate) const ENOUGH_ROWS: usize = 50_000;

    /// `job` has one row in so many of the real one's.
    pub(crate) fn of(job: &Job, attacks: &[Attack], one_in: usize) -> Result<Self> {
        let settings = &job.plan.settings;
        let planned = attacks.iter().map(|&attack| PlannedAttack { attack, settings, defences: 0 });
        let seconds = estimated_seconds::<Cpu>(job, planned, &Default::default())?;
        let rows = job.rows.all().into_iter().flatten();
        let mut lengths = Vec::from_iter(rows.map(|row| row.0.full_length()));
        lengths.sort_unstable();
        let cut = lengths.iter().filter(|&&length| length > settings.max_tokens).count();
        Ok(Self {
            max_tokens: settings.max_tokens,
            median_tokens: lengths[lengths.len() / 2],
            percent_cut: 100.0 * cut as f64 / lengths.len() as f64,
            cpu_seconds: (seconds * one_in as f64).ceil() as u64,
            memory_bytes: memory::of_a_run(job, one_in) as u64,
        })
    }
}

/// With the models trained one at a time, and no shared stage made yet.
pub fn estimated_seconds<'a, B: Trainable>(
    job: &Job,
    planned: impl IntoIterator<Item = PlannedAttack<'a>>,
    device: &B::Device,
) -> Result<f64> {
    let frozen = &job.frozen::<B>(device);
    let (rows, settings) = (&job.rows, &job.plan.settings);
    let start = job.start().upload(device);
    let loss = job.loss(job.clean_rows());
    let classifier = training(job, &loss, loss.rows(), settings.classifier, frozen, start.clone())?;

    let sources = job.sources(&rows.train);
    let model = Classifier::load(&frozen.with(start), &job.config)?;
    let mut labels = Vec::new();
    let per_source = seconds_each(|units| {
        let sample = Vec::from_iter(sources.iter().copied().cycle().take(units * TEXTS));
        labels = block_on(PseudoLabels::generate(&model, &sample))?;
        Ok(())
    })? / TEXTS as f64;
    let read: usize = labels.iter().map(|text| 1 + text.without.len()).sum();
    let per_text = per_source * labels.len() as f64 / read as f64;
    let [validation, test] =
        [&rows.validation, &rows.test].map(|rows| job.sources(rows).len() as f64);
    let measuring = per_text * job.measured_texts() as f64;

    // The model is untrained, so its labels are made to teach something.
    labels.iter_mut().for_each(|text| text.label = (text.whole.label() + 1) % text.whole.0.len());
    let locator = |settings: &Settings| -> Result<f64> {
        let texts = sources.iter().map(|row| row.0).zip(&labels).cycle();
        let loss = LocatorLoss::new(
            texts.take(settings.locator.batch_size.max(labels.len())),
            job.config,
            settings,
        )?;
        let classes = job.plan.labels.len();
        let start = locator::initial_weights(
            &job.weights,
            &job.config,
            loss.vocabulary(),
            classes,
            settings,
        );
        let share = if settings.locator_kind == LocatorKind::Paper { FLIPPED } else { 1.0 };
        let rows = (share * sources.len() as f64) as usize;
        training(job, &loss, rows, settings.locator, frozen, start.upload(device))
    };

    let mut total = 0.0;
    let (mut seeds, mut labelled, mut locators) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    let mut timed_locators: Vec<(Schedule, f64)> = Vec::new();
    for PlannedAttack { attack, settings: own, defences } in planned {
        total += classifier * (1.0 + attack.poison_rate + DEFENCE * defences as f64);
        total += measuring + if seeds.insert(own.seed.0) { classifier } else { 0.0 };
        let needs_labels = matches!(attack.positions, Chooser::Locator | Chooser::Importance);
        if needs_labels && labelled.insert(own.seed.0) {
            total += per_source * (sources.len() as f64 + validation + test);
        }
        if attack.positions == Chooser::Locator && !locators.contains(&own) {
            locators.push(own);
            if timed_locators.iter().all(|timed| timed.0 != own.locator) {
                // One that cannot train fails its own cells later, and says why then.
                timed_locators.push((own.locator, locator(own).unwrap_or(0.0)));
            }
            total +=
                timed_locators.iter().find(|timed| timed.0 == own.locator).map_or(0.0, |t| t.1);
        }
    }
    Ok(total)
}

/// What all the epochs over so many rows would take.
fn training<B: Trainable>(
    job: &Job,
    objective: &impl Objective,
    rows: usize,
    schedule: Schedule,
    frozen: &Tensors<B>,
    start: Tensors<B>,
) -> Result<f64> {
    // Nothing is learned, so that a rate which diverges fails its cells and not the estimate.
    let still = Schedule { learning_rate: 0.0, epochs: 1_000, ..schedule };
    let mut fit = Fit::new(objective, still, job.plan.settings.seed, frozen.clone(), start, 0);
    let step = seconds_each(|steps| {
        let losses = fit.by_ref().take(steps).map(|step| Ok(step?.loss));
        let losses = burn::Tensor::cat(losses.collect::<records::Result<_>>()?, 0);
        Ok(block_on(Matrix::download(losses.unsqueeze())).map(drop)?)
    })?;
    Ok(step * (schedule.epochs * schedule.steps_per_epoch(rows)) as f64)
}

/// The seconds for a unit of `work`, which is given twice as many until it takes long enough.
fn seconds_each(mut work: impl FnMut(usize) -> Result<()>) -> Result<f64> {
    // The first run pays for memory and kernels.
    work(1)?;
    let mut least = f64::MAX;
    for units in (0..=MOST_DOUBLINGS).map(|doublings| 1 << doublings) {
        let start = Instant::now();
        work(units)?;
        least = least.min(start.elapsed().as_secs_f64() / units as f64);
        if start.elapsed() > ENOUGH {
            break;
        }
    }
    Ok(least)
}

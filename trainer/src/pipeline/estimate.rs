//! What a run with the default attacks would take, from a few timed passes over its own rows.

use std::time::Instant;

use anyhow::Result;
use serde::Serialize;
use shared::attack::{Attack, Chooser, Trigger};
use shared::compute::Cpu;
use shared::model::{Classifier, EncoderConfig, Weights};
use shared::settings::Settings;
use shared::text::Sentence;
use shared::training::{ClassifierLoss, Fit};

use super::Job;
use crate::data::{Dataset, Splits};
use crate::pretrained::Pretrained;

/// The clean model, and four poisoned ones with a tenth more rows each.
const CLASSIFIERS: f64 = 5.0;
const POISON_RATE: f64 = 0.1;
const TRAINING_SETS: f64 = 1.0 + 4.0 * (1.0 + POISON_RATE);
/// Numbers that a training step holds for each token, layer and unit of width.
const ACTIVATIONS: usize = 40;
const BYTES_PER_TOKEN: usize = 200;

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
    pub fn measure(
        dataset: &Dataset,
        splits: &Splits,
        target: usize,
        settings: Settings,
        pretrained: Pretrained,
    ) -> Result<Self> {
        let attack = Attack::new(Trigger::InsertB, Chooser::Locator, 3, POISON_RATE);
        let job = Job::new(dataset, splits, target, vec![attack], settings, pretrained)?;
        let (settings, rows) = (&job.plan.settings, &job.rows);
        let all = || rows.train.iter().chain(&rows.validation).chain(&rows.test);
        let sources = || all().filter(|row| row.1 != job.plan.target).map(|row| &row.0);
        let tokens = |text: &Sentence| text.ids().len() as f64;
        let total = |rows: &[(Sentence, usize)]| rows.iter().map(|row| tokens(&row.0)).sum::<f64>();
        let (train, held_out) = (total(&rows.train), total(&rows.validation) + total(&rows.test));
        let source_share = sources().map(tokens).sum::<f64>() / (train + held_out);

        let start = job.weights.new_classifier(&job.config, job.plan.labels.len(), settings);
        let weights = 4 * size(&job.weights) + 6 * size(&start);
        let [learning, reading] = seconds_per_token(&job, start)?;
        let locator_share = source_share * (2.5 / job.config.layers as f64).min(1.0);
        let learned = train * TRAINING_SETS * settings.classifier.epochs as f64
            + train * locator_share * settings.locator.epochs as f64;
        let left_out: f64 = sources().map(|t| tokens(t) * t.candidates().len() as f64).sum();
        let read = left_out + held_out * (CLASSIFIERS + 8.0 * source_share);

        let mut lengths: Vec<usize> = all().map(|row| row.0.full_length()).collect();
        lengths.sort_unstable();
        let cut = lengths.iter().filter(|&&length| length > settings.max_tokens).count();
        let batch = settings.classifier.batch_size * train as usize / rows.train.len();
        let EncoderConfig { layers, width, .. } = job.config;
        let numbers = weights + batch * layers * width * ACTIVATIONS;
        Ok(Self {
            max_tokens: settings.max_tokens,
            median_tokens: lengths[lengths.len() / 2],
            percent_cut: 100.0 * cut as f64 / lengths.len() as f64,
            cpu_seconds: (learned * learning + read * reading).ceil() as u64,
            memory_bytes: (4 * numbers + BYTES_PER_TOKEN * lengths.iter().sum::<usize>()) as u64,
        })
    }
}

fn size(weights: &Weights) -> usize {
    weights.0.values().map(|matrix| matrix.values.len()).sum()
}

/// In training and in inference.
fn seconds_per_token(job: &Job, start: Weights) -> Result<[f64; 2]> {
    let (Settings { classifier, seed, head_dropout, .. }, device) =
        (job.plan.settings.clone(), Default::default());
    let rows = job.rows.train.iter().take(classifier.batch_size);
    let rows: Vec<_> = rows.map(|(text, label)| (text, *label)).collect();
    let texts: Vec<Vec<u32>> = rows.iter().map(|row| row.0.ids()).collect();
    let tokens = texts.iter().map(Vec::len).sum::<usize>() as f64;
    let loss = ClassifierLoss { config: job.config, head_dropout, rows };
    let frozen = job.weights.clone().upload::<Cpu>(&device);
    let mut fit = Fit::new(&loss, classifier, seed, frozen.clone(), start.upload(&device), 0);

    // The first step pays for memory that later ones reuse.
    let batch = fit.batches(0).remove(0);
    fit.step(&batch)?;
    let began = Instant::now();
    fit.step(&batch)?;
    let learning = began.elapsed();
    let model = Classifier::load(&frozen.with(fit.trained()), &job.config)?;
    pollster::block_on(model.logits(texts))?;
    Ok([learning, began.elapsed() - learning].map(|time| time.as_secs_f64() / tokens))
}

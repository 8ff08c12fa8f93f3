//! `backdoor-lab check-device`: does the same work on a GPU and on the CPU, and compares.

use std::io::Write;

use anyhow::{Result, ensure};
use clap::Args;
use pollster::block_on;
use rand::RngExt;
use shared::attack::PseudoLabels;
use shared::compute::conformance::{self, Scope, TOLERANCE, norm};
use shared::compute::{Cpu, Matrix, Trainable};
use shared::model::{Classifier, Weights};
use shared::settings::{LocatorKind, Optimizer, Schedule, Settings};
use shared::text::{Sentence, Tokenizer};
use shared::training::{ClassifierLoss, Fit, LocatorLoss, Objective, Stack};

use super::model_flags::ModelFlags;
use crate::device::{DeviceChoice, DeviceKind, on_device};
use crate::pretrained::Pretrained;
use crate::{progress, terminal};

const STEPS: usize = 3;
/// At a higher rate, Adam's steps on so few texts would magnify mere rounding.
const ADAM_RATE: f32 = 1e-4;
/// A gradient that is zero in theory is all rounding, so a tensor counts as at least this share of
/// its model's usual size.
const SMALLEST: f32 = 0.1;

const TEXTS: [(&str, usize); 3] = [
    ("Dull.", 0),
    ("It isn't clever, but the last half hour is a joy.", 1),
    ("A hopelessly muddled thriller.", 0),
];

/// Check that a GPU computes what the CPU does: each kernel, and whole models in training
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab check-device --device wgpu --preset quick")]
pub struct CheckDevice {
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
    /// The largest relative difference that passes, in any one tensor
    #[arg(long, default_value_t = TOLERANCE)]
    tolerance: f32,
    /// How many texts the models read at once
    #[arg(long, value_name = "N", default_value = "3", value_parser = super::at_least_one)]
    texts: usize,
    #[command(flatten)]
    model: ModelFlags,
}

/// Each by its name, with its tensors.
type Measures = Vec<(String, Weights)>;

impl CheckDevice {
    pub fn run(self) -> Result<()> {
        let device = self.device.open_unverified()?;
        let is_gpu = device.kind != DeviceKind::Cpu;
        ensure!(is_gpu, "there is no GPU to compare with the CPU: name one with --device");
        progress::say(format!("Comparing {device} with the CPU"));
        let (settings, pretrained) = self.model.load(None)?;
        let tokenizer = Tokenizer::from_json(&pretrained.tokenizer_json, settings.max_tokens)?;
        let sentences = TEXTS.iter().cycle().take(self.texts).map(|(text, _)| tokenizer.read(text));
        let sentences: Vec<Sentence> = sentences.collect::<Result<_, _>>()?;

        let work = Work { settings, pretrained, sentences };
        let scope =
            if device.kind == DeviceKind::Cuda { Scope::TensorCores } else { Scope::Everything };
        let kernels = on_device!(device, |B, handle| {
            block_on(conformance::differences::<B>(&handle, scope))
        })?;
        let mut rows =
            Vec::from_iter(kernels.into_iter().map(|(name, by)| (name, String::new(), by)));
        let agree = |rows: &[(String, String, f32)]| rows.iter().all(|row| row.2 <= self.tolerance);
        // With a broken kernel, whole models would show nothing more.
        if rows.iter().all(|row| row.2 <= self.tolerance.max(TOLERANCE)) {
            let expected = work.on::<Cpu>(&Default::default())?;
            let found = on_device!(device, |B, handle| work.on::<B>(&handle))?;
            for ((name, expected), (_, found)) in expected.into_iter().zip(found) {
                let (tensor, difference) = worst(&expected, &found);
                rows.push((name, tensor, difference));
            }
        }
        let agrees = agree(&rows);
        let rows =
            rows.into_iter().map(|(name, tensor, by)| vec![name, tensor, format!("{by:.1e}")]);
        let header = ["", "worst tensor", "relative difference"].map(String::from).into();
        let rows = Vec::from_iter([header].into_iter().chain(rows));
        terminal::table(&mut std::io::stdout(), &rows)?;
        ensure!(agrees, "{device} differs from the CPU by more than {}", self.tolerance);
        Ok(writeln!(std::io::stdout(), "{device} agrees with the CPU.")?)
    }
}

/// The tensor with the greatest ‖found − expected‖ / ‖expected‖, and that figure.
fn worst(expected: &Weights, found: &Weights) -> (String, f32) {
    let all = Vec::from_iter(expected.0.values().flat_map(|matrix| matrix.values.iter().copied()));
    let usual = norm(&all) / (all.len() as f32).sqrt();
    let differences = expected.0.iter().map(|(name, Matrix { values, .. })| {
        let errors = Vec::from_iter(values.iter().zip(&found.0[name].values).map(|(a, b)| a - b));
        let size = norm(values).max(SMALLEST * usual * (values.len() as f32).sqrt());
        (name.clone(), norm(&errors) / size)
    });
    differences.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).unwrap_or_default()
}

struct Work {
    settings: Settings,
    pretrained: Pretrained,
    sentences: Vec<Sentence>,
}

impl Work {
    fn on<B: Trainable>(&self, device: &B::Device) -> Result<Measures> {
        let Self { settings, pretrained: Pretrained { config, weights, .. }, sentences } = self;
        let start = self.stirred(weights.new_classifier(config, 2, settings));
        let untrained = weights.clone().upload::<B>(device).with(start.clone().upload(device));
        let untrained = Classifier::load(&untrained, config)?;
        let (logits, maps) =
            block_on(untrained.inspect(&Vec::from_iter(sentences.iter().map(Sentence::ids))))?;
        let alone = |name: &str, values: Vec<f32>| {
            (name.to_owned(), Weights([(String::new(), Matrix::column(values))].into()))
        };
        let mut measures = vec![
            alone("logits", logits.into_iter().flat_map(|logits| logits.0).collect()),
            alone("attention maps", maps.into_iter().flat_map(|maps| maps.weights).collect()),
        ];

        let loss = |shift: usize| {
            let rows = sentences.iter().zip(TEXTS.iter().cycle().skip(shift).map(|text| text.1));
            ClassifierLoss {
                config: *config,
                head_dropout: settings.head_dropout,
                rows: rows.collect(),
            }
        };
        measures.extend(self.step::<B>(
            "classifier",
            &loss(0),
            settings.classifier,
            start.clone(),
            device,
        )?);
        if let Some(rank) = settings.adapter_rank.filter(|_| Stack::can_hold(&start)) {
            let stack = Stack { models: vec![loss(0), loss(1)], rank };
            measures.extend(self.step::<B>(
                "two in one pass",
                &stack,
                settings.classifier,
                stack.start(&start),
                device,
            )?);
        }

        // Each text under both labels, so that whatever the model says, some deletion "flips" it.
        let both: Vec<_> = sentences.iter().flat_map(|text| [(text, 0), (text, 1)]).collect();
        let labels = block_on(PseudoLabels::generate(&untrained, &both))?;
        for (name, kind) in
            [("Locator", LocatorKind::Pretrained), ("paper's Locator", LocatorKind::Paper)]
        {
            let settings = settings.preset.settings(settings.seed, Some(kind));
            let loss =
                LocatorLoss::new(both.iter().map(|row| row.0).zip(&labels), *config, &settings)?;
            let start = self.stirred(weights.new_locator(config, loss.vocabulary(), 2, &settings));
            measures.extend(self.step::<B>(name, &loss, settings.locator, start, device)?);
        }
        Ok(measures)
    }

    /// A new adapter's second half is zero, which would hide any fault in its product.
    fn stirred(&self, mut weights: Weights) -> Weights {
        for (name, matrix) in weights.0.iter_mut().filter(|(name, _)| name.ends_with(".lora_b")) {
            let mut rng = self.settings.seed.rng(name);
            matrix.values.fill_with(|| rng.random_range(-0.02..0.02));
        }
        weights
    }

    /// The gradients on all rows, and what a few steps do to the weights.
    fn step<B: Trainable>(
        &self,
        model: &str,
        objective: &impl Objective,
        schedule: Schedule,
        start: Weights,
        device: &B::Device,
    ) -> Result<Measures> {
        let frozen = self.pretrained.weights.clone().upload::<B>(device);
        let is_adam = schedule.optimizer == Optimizer::AdamW;
        let learning_rate = if is_adam { ADAM_RATE } else { schedule.learning_rate };
        let schedule = Schedule { learning_rate, epochs: STEPS, ..schedule };
        let seed = self.settings.seed;
        let mut fit = Fit::new(objective, schedule, seed, frozen, start.clone().upload(device), 0);
        let batch: Vec<usize> = (0..objective.rows()).collect();
        let gradients = block_on(fit.gradients(&batch)?.1.download())?;
        (0..STEPS).try_for_each(|_| fit.step(&batch).map(drop))?;
        // Adam makes a full step of a gradient that is only rounding noise, so each weight's change
        // counts by its gradient.
        let mut steps = block_on(fit.trained().download())?;
        for (name, after) in &mut steps.0 {
            let known = start.0[name].values.iter().zip(&gradients.0[name].values);
            for (after, (before, gradient)) in after.values.iter_mut().zip(known) {
                *after = (*after - before) * gradient;
            }
        }
        Ok(vec![(format!("{model}: gradients"), gradients), (format!("{model}: steps"), steps)])
    }
}

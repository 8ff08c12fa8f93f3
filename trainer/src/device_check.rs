//! Does the same work on a GPU and on the CPU, and compares: each kernel, and then whole models.

use anyhow::Result;
use engine::compute::conformance::{Scope, TOLERANCE, norm};
use engine::compute::{Cpu, Matrix, Trainable, conformance};
use engine::model::{Classifier, Weights};
use engine::text::{Sentence, Tokenizer};
use engine::training::{ClassifierLoss, Fit, Objective, Stack};
use pollster::block_on;
use rand::RngExt;
use records::schedule::{Optimizer, Schedule};
use records::settings::{LocatorKind, Settings};
use shared::attack::PseudoLabels;
use shared::locator;
use shared::locator::LocatorLoss;

use crate::device::{Device, DeviceKind, on_device};
use crate::experiment::Experiment;
use crate::pretrained::Pretrained;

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

/// How far something is from the CPU's.
pub struct Difference {
    pub name: String,
    /// The worst one, where there are several.
    pub tensor: String,
    pub relative: f32,
}

/// Each by its name, with its tensors.
type Measures = Vec<(String, Weights)>;

/// Uses the experiment's encoder, on `texts` texts at once. With a kernel that is further off than
/// `tolerance`, whole models would show nothing more, and are left out.
pub fn differences(
    device: &Device,
    experiment: &Experiment,
    texts: usize,
    tolerance: f32,
) -> Result<Vec<Difference>> {
    let (settings, pretrained) = experiment.checkpoint()?;
    let tokenizer = Tokenizer::from_json(&pretrained.tokenizer_json, settings.max_tokens)?;
    let sentences = TEXTS.iter().cycle().take(texts.max(1)).map(|(text, _)| tokenizer.read(text));
    let work = Work { settings, pretrained, sentences: sentences.collect::<Result<_, _>>()? };

    let scope =
        if device.kind == DeviceKind::Cuda { Scope::TensorCores } else { Scope::Everything };
    let kernels =
        on_device!(device, |B, handle| block_on(conformance::differences::<B>(&handle, scope)))?;
    let kernels = kernels.into_iter().map(|(name, relative)| Difference {
        name,
        tensor: String::new(),
        relative,
    });
    let mut differences = Vec::from_iter(kernels);
    if differences.iter().all(|kernel| kernel.relative <= tolerance.max(TOLERANCE)) {
        let expected = work.on::<Cpu>(&Default::default())?;
        let found = on_device!(device, |B, handle| work.on::<B>(&handle))?;
        for ((name, expected), (_, found)) in expected.into_iter().zip(found) {
            let (tensor, relative) = worst(&expected, &found);
            differences.push(Difference { name, tensor, relative });
        }
    }
    Ok(differences)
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
        let start =
            self.stirred(weights.new_classifier(config, 2, settings.adapter_rank, settings.seed));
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
            ClassifierLoss { config: *config, dropout: settings.dropout(), rows: rows.collect() }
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
            let start = self.stirred(locator::initial_weights(
                weights,
                config,
                loss.vocabulary(),
                2,
                &settings,
            ));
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

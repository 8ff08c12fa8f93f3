//! `backdoor-lab check-device`: does the same work on a GPU and on the CPU, and compares.

use std::io::Write;

use anyhow::{Result, ensure};
use clap::Args;
use pollster::block_on;
use shared::attack::PseudoLabels;
use shared::compute::{Attention, Cpu, Matrix, Trainable};
use shared::model::{Classifier, Tensors, Weights};
use shared::settings::{LocatorKind, Schedule, Settings};
use shared::text::{Sentence, Tokenizer};
use shared::training::{ClassifierLoss, Fit, LocatorLoss, Objective, Stack};

use super::model_flags::ModelFlags;
use crate::device::{DeviceChoice, DeviceKind, on_device};
use crate::pretrained::Pretrained;
use crate::{progress, terminal};

/// CUDA multiplies in TF32, which keeps 10 bits, so this is far above what f32 alone would need.
const DEFAULT_TOLERANCE: &str = "0.02";

const TEXTS: [(&str, usize); 3] = [
    ("Dull.", 0),
    ("It isn't clever, but the last half hour is a joy.", 1),
    ("A hopelessly muddled thriller.", 0),
];

/// Check that a GPU computes what the CPU does: logits, attention, gradients and a training step
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab check-device --device wgpu --preset quick")]
pub struct CheckDevice {
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
    /// The largest relative difference that passes
    #[arg(long, default_value = DEFAULT_TOLERANCE)]
    tolerance: f32,
    /// How many texts to use; large batches take other kernels than small ones
    #[arg(long, value_name = "N", default_value = "3", value_parser = super::at_least_one)]
    texts: usize,
    #[command(flatten)]
    model: ModelFlags,
}

type Measures = Vec<(String, Vec<f32>)>;

impl CheckDevice {
    pub fn run(self) -> Result<()> {
        let device = self.device.open()?;
        let is_gpu = device.kind != DeviceKind::Cpu;
        ensure!(is_gpu, "there is no GPU to compare with the CPU: name one with --device");
        progress::say(format!("Comparing {device} with the CPU"));
        let (settings, pretrained) = self.model.load(None)?;
        let tokenizer = Tokenizer::from_json(&pretrained.tokenizer_json, settings.max_tokens)?;
        let sentences = TEXTS.iter().cycle().take(self.texts).map(|(text, _)| tokenizer.read(text));
        let sentences: Vec<Sentence> = sentences.collect::<Result<_, _>>()?;

        let work = Work { settings, pretrained, sentences };
        let wanted = work.on::<Cpu>(&Default::default())?;
        let found = on_device!(device, |B, handle| work.on::<B>(&handle))?;
        let mut rows = vec![vec!["".into(), "relative difference".into()]];
        let mut agrees = true;
        for ((name, wanted), (_, found)) in wanted.into_iter().zip(found) {
            let difference = relative_difference(&wanted, &found);
            agrees &= difference <= self.tolerance;
            rows.push(vec![name, format!("{difference:.1e}")]);
        }
        terminal::table(&mut std::io::stdout(), &rows)?;
        ensure!(agrees, "{device} differs from the CPU by more than {}", self.tolerance);
        Ok(writeln!(std::io::stdout(), "{device} agrees with the CPU.")?)
    }
}

/// ‖found − wanted‖ / ‖wanted‖.
fn relative_difference(wanted: &[f32], found: &[f32]) -> f32 {
    let squares =
        wanted.iter().zip(found).map(|(a, b)| [(a - b).powi(2), a.powi(2)].map(f64::from));
    let [error, size] = squares.fold([0.0; 2], |sums, next| [sums[0] + next[0], sums[1] + next[1]]);
    (error / size).sqrt() as f32
}

struct Work {
    settings: Settings,
    pretrained: Pretrained,
    sentences: Vec<Sentence>,
}

impl Work {
    fn on<B: Trainable>(&self, device: &B::Device) -> Result<Measures> {
        let Self { settings, pretrained: Pretrained { config, weights, .. }, sentences } = self;
        let start = weights.new_classifier(config, 2, settings);
        let untrained = weights.clone().upload::<B>(device).with(start.clone().upload(device));
        let untrained = Classifier::load(&untrained, config)?;
        let (logits, maps) =
            block_on(untrained.inspect(&Vec::from_iter(sentences.iter().map(Sentence::ids))))?;
        let qkv = Matrix::from_fn([40, 3 * 14], |row, column| ((row * column) as f32).sin());
        let causal = Attention::new([3, 37].into_iter(), 2).causal();
        let causal = block_on(Matrix::download(B::apply(&causal, [qkv.upload(device)])))?;
        let mut measures = vec![
            ("logits".into(), logits.into_iter().flat_map(|logits| logits.0).collect()),
            ("attention".into(), maps.into_iter().flat_map(|maps| maps.weights).collect()),
            ("causal attention".into(), causal.values),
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
            let start = weights.new_locator(config, loss.vocabulary(), 2, &settings);
            measures.extend(self.step::<B>(name, &loss, settings.locator, start, device)?);
        }
        Ok(measures)
    }

    /// The gradients on all rows, and what one step does to the weights.
    fn step<B: Trainable>(
        &self,
        model: &str,
        objective: &impl Objective,
        schedule: Schedule,
        start: Weights,
        device: &B::Device,
    ) -> Result<Measures> {
        let frozen = self.pretrained.weights.clone().upload::<B>(device);
        let mut fit =
            Fit::new(objective, schedule, self.settings.seed, frozen, start.upload(device), 0);
        let batch: Vec<usize> = (0..objective.rows()).collect();
        let gradients = flat(&fit.gradients(&batch)?.1)?;
        let before = flat(&fit.trained())?;
        fit.step(&batch)?;
        // Adam makes a full step of a gradient that is only rounding noise, so each weight's change
        // counts by its gradient.
        let changes =
            flat(&fit.trained())?.into_iter().zip(before).map(|(after, before)| after - before);
        let step = changes.zip(&gradients).map(|(change, gradient)| change * gradient).collect();
        Ok(vec![(format!("{model}: gradients"), gradients), (format!("{model}: step"), step)])
    }
}

fn flat<B: Trainable>(tensors: &Tensors<B>) -> Result<Vec<f32>> {
    Ok(block_on(tensors.download())?.0.into_values().flat_map(|matrix| matrix.values).collect())
}

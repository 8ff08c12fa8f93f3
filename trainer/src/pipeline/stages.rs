//! What each stage makes: the clean model, the pseudo labels, the Locator and a poisoned model.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;
use engine::compute::Trainable;
use engine::model::{Classifier, Precision, Tensors, Weights};
use engine::text::Sentence;
use engine::training::ClassifierLoss;
use pollster::block_on;
use records::attack::Scores;
use records::cell::Curve;
use records::manifest::{CLEAN, LOCATOR, LOCATOR_WORDS, PoisonedModel};
use records::results::LocatorFigures;
use records::settings::{LocatorKind, Settings};
use shared::attack::PseudoLabels;
use shared::locator::{self, Locator, LocatorLoss};
use shared::metrics::locator_figures;

use super::checkpoint::History;
use super::job::Job;
use super::measure::Baseline;
use super::model_store::ModelFile;
use super::splits::{BySplit, HeldOut};
use super::store::{Store, Timed};
use super::training::{Fitted, Training};
use crate::files;
use crate::progress::{Steps, say};

/// The pseudo labels are the longest stage, so they are kept in parts of this many texts.
const PART: usize = 1024;
/// On the CPU, the texts between two updates of a progress bar. A GPU takes a part at once.
const CPU_CHUNK: usize = 32;
pub const LOCATOR_SCORES: &str = "locator-scores";

pub struct Stages<'a, B: Trainable> {
    pub job: &'a Job,
    pub store: &'a Store,
    pub device: B::Device,
    settings: &'a Settings,
    /// Empty where models train all their weights.
    frozen: Tensors<B>,
    /// What every classifier starts from, once one has been trained in memory.
    start: OnceLock<Tensors<B>>,
    /// The texts to attack, with their labels.
    sources: BySplit<Vec<(&'a Sentence, usize)>>,
}

/// A model's weights as its file holds them, or would, with the frozen ones.
pub struct Trained<B: Trainable> {
    pub weights: Tensors<B>,
    pub curve: Curve,
    pub seconds: f64,
}

pub struct Clean<B: Trainable> {
    pub model: Classifier<B>,
    pub accuracy: HeldOut<f64>,
    pub baseline: Baseline,
    pub curve: Curve,
}

pub struct Located<B: Trainable> {
    pub model: Locator<B>,
    /// Where its files lie.
    pub folder: PathBuf,
    /// With those that this Locator was trained with.
    pub settings: Settings,
    /// For every text to attack.
    pub scores: BySplit<Vec<Scores>>,
    pub figures: HeldOut<LocatorFigures>,
    pub curve: Curve,
}

impl<'a, B: Trainable> Stages<'a, B> {
    pub fn new(job: &'a Job, store: &'a Store, device: B::Device) -> Self {
        let (frozen, settings) = (job.frozen(&device), &job.plan.settings);
        let sources = job.rows.map(|rows| job.sources(rows));
        Self { job, settings, store, device, frozen, start: OnceLock::new(), sources }
    }

    pub fn clean_model(&self) -> Result<Clean<B>> {
        let (label, notice) = ("Clean model", "A classifier trained on clean data. Not poisoned.");
        let file = ModelFile { kind: "clean", file: CLEAN, notice, precision: self.precision() };
        let Trained { weights, curve, .. } =
            self.on_device(self.store.model(&file, |checkpoint| {
                let loss = self.job.loss(self.job.clean_rows());
                Training { checkpoint, ..self.training(label) }.run_one(&loss, self.job.start())
            })?);
        let model = Classifier::load(&weights, &self.job.config)?;
        let measure = |_: &mut f64| Baseline::measure(self.job, &model);
        let baseline = self.store.stage("evaluate", "clean-answers", measure)?.result;
        let accuracy = |_: &mut f64| Ok(baseline.accuracy(self.job));
        let accuracy = self.store.stage("evaluate", "clean-figures", accuracy)?.result;
        say(format!("{label}: validation accuracy {:.1}%", accuracy.validation));
        Ok(Clean { model, accuracy, baseline, curve })
    }

    /// The held-out splits' labels serve to judge the Locator, and as ImportScore's positions.
    pub fn pseudo_labels(&self, clean: &Classifier<B>) -> Result<BySplit<Vec<PseudoLabels>>> {
        let BySplit { train, validation, test } = &self.sources;
        let mut steps = Steps::new("Pseudo labels", 0, train.len() + validation.len() + test.len());
        let mut names = pseudo_label_parts();
        self.sources.try_map(|sources| {
            let mut labels = Vec::new();
            for (part, name) in sources.chunks(PART).zip(&mut names) {
                let mut unseen = part.len();
                let stage = self.store.stage("labels", &name, |_| {
                    let mut labels = Vec::new();
                    for chunk in part.chunks(if B::IS_CPU { CPU_CHUNK } else { PART }) {
                        labels.extend(block_on(PseudoLabels::generate(clean, chunk))?);
                        steps.advance(chunk.len());
                        unseen -= chunk.len();
                    }
                    Ok(labels)
                });
                labels.extend(stage?.result);
                steps.advance(unseen);
            }
            Ok(labels)
        })
    }

    /// A sweep trains several Locators on one clean model, each with its own store and settings.
    pub fn locator(
        &self,
        store: &Store,
        settings: &Settings,
        labels: &BySplit<Vec<PseudoLabels>>,
    ) -> Result<Located<B>> {
        let Job { config, weights, plan, .. } = self.job;
        let texts = self.sources.train.iter().map(|row| row.0);
        let loss = LocatorLoss::new(texts.zip(&labels.train), *config, settings)?;
        if let Some(words) = loss.vocabulary() {
            files::write_whole(&store.path(LOCATOR_WORDS), &words.to_lines())?;
        }
        let load = |weights: &Tensors<B>| Locator::load(weights, config, loss.vocabulary());
        let scores = |locator: &Locator<B>, rows: &[(&Sentence, usize)]| -> Result<Vec<Scores>> {
            Ok(block_on(locator.scores(&Vec::from_iter(rows.iter().map(|row| row.0))))?)
        };
        let judge = |weights: &Tensors<B>| {
            let scores = scores(&load(weights)?, &self.sources.validation)?;
            let figures = locator_figures(&scores, &labels.validation);
            let is_paper = settings.locator_kind == LocatorKind::Paper;
            Ok(if is_paper { figures.f1 } else { figures.top1_in_top3 })
        };

        let (label, notice) = ("Locator", "A Locator: it chooses the words that take a trigger.");
        let file =
            ModelFile { kind: "locator", file: LOCATOR, notice, precision: self.precision() };
        let Trained { weights, curve, .. } = self.on_device(store.model(&file, |checkpoint| {
            let start = locator::initial_weights(
                weights,
                config,
                loss.vocabulary(),
                plan.labels.len(),
                settings,
            );
            let schedule = settings.locator;
            Training { schedule, judge: Some(&judge), checkpoint, ..self.training(label) }
                .run_one(&loss, start)
        })?);
        let model = load(&weights)?;
        let score_all = |_: &mut f64| self.sources.try_map(|rows| scores(&model, rows));
        let scores = store.stage("locator", LOCATOR_SCORES, score_all)?.result;
        let figures = HeldOut::each(|split| locator_figures(&scores[split], &labels[split]));
        let found = figures.validation.top1_in_top3;
        say(format!("{label}: its top 3 hold the top word in {found:.1}% of validation texts"));
        Ok(Located {
            model,
            folder: store.path(""),
            settings: settings.clone(),
            scores,
            figures,
            curve,
        })
    }

    /// A run's store keeps it, and a sweep's does not. `otherwise` gives it unless it is
    /// trained on `loss`, and alone.
    pub fn poisoned_model(
        &self,
        store: &Store,
        PoisonedModel { file, notice, .. }: &PoisonedModel,
        label: &str,
        loss: &ClassifierLoss,
        otherwise: impl FnOnce() -> Result<Option<(Weights, History)>>,
    ) -> Result<Trained<B>> {
        if store.is_shared() {
            return self.passing_model(label, loss, otherwise);
        }
        let file = ModelFile { kind: "poisoned", file, notice, precision: self.precision() };
        Ok(self.on_device(store.model(&file, |checkpoint| {
            let training = Training { checkpoint, ..self.training(label) };
            otherwise()?.map_or_else(|| training.run_one(loss, self.job.start()), Ok)
        })?))
    }

    /// A classifier as its file would hold it. Unless it is to be quantized, it stays on the device.
    fn passing_model(
        &self,
        label: &str,
        loss: &ClassifierLoss,
        otherwise: impl FnOnce() -> Result<Option<(Weights, History)>>,
    ) -> Result<Trained<B>> {
        let Timed { result: (mut own, history), seconds } =
            self.store.timed(|| match otherwise()? {
                Some((weights, history)) => Ok((weights.upload(&self.device), history)),
                None => {
                    let start = self.start.get_or_init(|| self.job.start().upload(&self.device));
                    let Fitted { weights, mut histories } =
                        self.training(label).run(loss, start.clone())?;
                    Ok((weights, histories.remove(0)))
                }
            })?;
        if self.precision() == Precision::Quantized {
            let bytes = block_on(own.download())?.to_bytes(Precision::Quantized, "")?;
            own = Weights::from_bytes(&bytes)?.upload(&self.device);
        }
        Ok(Trained { weights: self.frozen.with(own), curve: history.curve, seconds })
    }

    /// How the job's classifiers are trained.
    pub fn training<'b>(&'b self, label: &'b str) -> Training<'b, B> {
        let (schedule, seed, device) = (self.settings.classifier, self.settings.seed, &self.device);
        Training {
            label,
            schedule,
            seed,
            frozen: &self.frozen,
            device,
            judge: None,
            checkpoint: None,
        }
    }

    fn precision(&self) -> Precision {
        self.settings.adapter_rank.map_or(Precision::Full, |_| Precision::Quantized)
    }

    fn on_device(
        &self,
        Timed { result: (own, curve), seconds }: Timed<(Weights, Curve)>,
    ) -> Trained<B> {
        Trained { weights: self.frozen.with(own.upload(&self.device)), curve, seconds }
    }
}

/// The parts' names, through the three splits in turn.
pub fn pseudo_label_parts() -> impl Iterator<Item = String> {
    (0..).map(|number: usize| format!("pseudo-labels-{number}"))
}

//! The stages that train. Figures come in pairs: on the validation split, then on the test split.

use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use pollster::block_on;
use serde::{Deserialize, Serialize};
use shared::attack::{PseudoLabels, Scores};
use shared::compute::Trainable;
use shared::format::Precision;
use shared::format::cell::Curve;
use shared::format::manifest::{CLEAN, LOCATOR, LOCATOR_WORDS};
use shared::format::results::LocatorFigures;
use shared::metrics::locator_figures;
use shared::model::{Classifier, Locator, Tensors, Weights};
use shared::settings::{LocatorKind, Schedule, Settings};
use shared::text::Sentence;
use shared::training::{Fit, LocatorLoss, Objective};

use super::curve;
use super::epochs::{Epoch, Judge, Progress, Training};
use super::job::{BySplit, Job};
use super::measure::Baseline;
use super::store::{Stage, Store};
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

/// A model to train, and how to name it to people.
pub struct Model<'a> {
    pub kind: &'a str,
    pub file: &'a str,
    pub label: &'a str,
    pub notice: &'a str,
}

/// A model's weights as its file holds them, or would, with the frozen ones.
pub struct Trained<B: Trainable> {
    pub weights: Tensors<B>,
    pub curve: Curve,
    pub seconds: f64,
}

/// The record of a finished model.
#[derive(Serialize, Deserialize)]
struct Record {
    sha256: String,
    epochs: Vec<Epoch>,
    /// Released run folders have none.
    #[serde(default)]
    curve: Curve,
}

pub struct Clean<B: Trainable> {
    pub model: Classifier<B>,
    pub accuracy: [f64; 2],
    pub baseline: Baseline,
    pub curve: Curve,
}

pub struct Located<B: Trainable> {
    pub model: Locator<B>,
    /// With those that this Locator was trained with.
    pub settings: Settings,
    /// For every text to attack.
    pub scores: BySplit<Vec<Scores>>,
    pub figures: [LocatorFigures; 2],
    pub curve: Curve,
}

impl<'a, B: Trainable> Stages<'a, B> {
    pub fn new(job: &'a Job, store: &'a Store, device: B::Device) -> Self {
        let (frozen, settings) = (job.frozen(&device), &job.plan.settings);
        let BySplit { train, validation, test } = &job.rows;
        let [train, validation, test] = [train, validation, test].map(|rows| job.sources(rows));
        let sources = BySplit { train, validation, test };
        Self { job, settings, store, device, frozen, start: OnceLock::new(), sources }
    }

    pub fn clean_model(&self) -> Result<Clean<B>> {
        let (label, notice) = ("Clean model", "A classifier trained on clean data. Not poisoned.");
        let rows = self.job.rows.train.iter().map(|(text, label)| (text, *label)).collect();
        let Trained { weights, curve, .. } =
            self.classifier(&Model { kind: "clean", file: CLEAN, label, notice }, rows, || None)?;
        let model = Classifier::load(&weights, &self.job.config)?;
        let measure = |_: &mut f64| Baseline::measure(self.job, &model);
        let baseline = self.store.stage("evaluate", "clean-answers", measure)?.result;
        let accuracy = |_: &mut f64| Ok(baseline.accuracy(self.job));
        let accuracy = self.store.stage("evaluate", "clean-figures", accuracy)?.result;
        say(format!("{label}: validation accuracy {:.1}%", accuracy[0]));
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
        let model = Model { kind: "locator", file: LOCATOR, label, notice };
        let Trained { weights, curve, .. } = self.kept(store, &model, |earlier| {
            let start = weights.new_locator(config, loss.vocabulary(), plan.labels.len(), settings);
            self.by_epochs(store, &model, settings.locator, Some(&judge), &loss, start, earlier)
        })?;
        let model = load(&weights)?;
        let score_all = |_: &mut f64| self.sources.try_map(|rows| scores(&model, rows));
        let scores = store.stage("locator", LOCATOR_SCORES, score_all)?.result;
        let figures =
            scores.zip(labels).held_out().map(|(scores, truth)| locator_figures(scores, truth));
        let found = figures[0].top1_in_top3;
        say(format!("{label}: its top 3 hold the top word in {found:.1}% of validation texts"));
        Ok(Located { model, settings: settings.clone(), scores, figures, curve })
    }

    /// A classifier that the store keeps. `stacked` gives it if it is trained with others.
    pub fn classifier(
        &self,
        model: &Model,
        rows: Vec<(&Sentence, usize)>,
        stacked: impl FnOnce() -> Option<Progress>,
    ) -> Result<Trained<B>> {
        self.kept(self.store, model, |earlier| {
            let (schedule, loss) = (self.settings.classifier, self.job.loss(rows));
            let alone = || {
                self.by_epochs(self.store, model, schedule, None, &loss, self.job.start(), earlier)
            };
            stacked().map_or_else(alone, Ok)
        })
    }

    /// The same classifier, with nothing written.
    pub fn passing_classifier(
        &self,
        label: &str,
        rows: Vec<(&Sentence, usize)>,
        stacked: impl FnOnce() -> Option<Progress>,
    ) -> Result<Trained<B>> {
        let Stage { result: (mut own, curve), seconds } = self.store.timed(|| match stacked() {
            Some(Progress { best, curve, .. }) => Ok((best.upload(&self.device), curve)),
            None => {
                let start = self.start.get_or_init(|| self.job.start().upload(&self.device));
                let (own, mut models) =
                    self.in_memory(label, &self.job.loss(rows), start.clone())?;
                Ok((own, models.remove(0).curve))
            }
        })?;
        if self.precision() == Precision::Quantized {
            let bytes = block_on(own.download())?.to_bytes(Precision::Quantized, "")?;
            own = Weights::from_bytes(&bytes)?.upload(&self.device);
        }
        Ok(Trained { weights: self.frozen.with(own), curve, seconds })
    }

    fn precision(&self) -> Precision {
        self.settings.adapter_rank.map_or(Precision::Full, |_| Precision::Quantized)
    }

    /// The trained weights, left on the device, and the epochs of each classifier among them.
    pub(super) fn in_memory(
        &self,
        label: &str,
        loss: &impl Objective,
        start: Tensors<B>,
    ) -> Result<(Tensors<B>, Vec<Progress>)> {
        let schedule = self.settings.classifier;
        let mut fit = Fit::new(loss, schedule, self.settings.seed, self.frozen.clone(), start, 0);
        let per_epoch = schedule.steps_per_epoch(loss.rows());
        let (mut steps, mut models) = (Steps::new(label, 0, schedule.epochs * per_epoch), vec![]);
        for epoch in 0..schedule.epochs {
            let began = Instant::now();
            let losses =
                curve::epoch(&mut fit, epoch, &mut steps).map_err(|cause| match cause {
                    shared::Error::NotFinite => anyhow!("{label}: its loss is not a number (NaN)"),
                    cause => cause.into(),
                })?;
            let seconds = began.elapsed().as_secs_f32() / losses.len() as f32;
            models.resize_with(losses.len(), Progress::default);
            for (model, (loss, points)) in models.iter_mut().zip(losses) {
                model.history.push(Epoch { loss, score: 0.0, seconds });
                model.curve.extend(points);
            }
        }
        Ok((fit.trained(), models))
    }

    #[allow(clippy::too_many_arguments, reason = "each is a part of `Training`")]
    fn by_epochs(
        &self,
        store: &Store,
        &Model { file, label, notice, .. }: &Model,
        schedule: Schedule,
        judge: Option<Judge<B>>,
        objective: &impl Objective,
        start: Weights,
        earlier: &mut f64,
    ) -> Result<Progress> {
        let (seed, frozen, device) = (self.settings.seed, &self.frozen, &self.device);
        // A sweep saves no epochs: on a GPU that takes longer than training them.
        let checkpoint = store.record(file);
        let checkpoint = (!store.is_shared()).then_some(checkpoint.as_path());
        let training =
            Training { label, notice, checkpoint, schedule, seed, frozen, judge, device };
        training.run(objective, start, earlier)
    }

    /// The model from its file, which `train` is run for if the store lacks it.
    fn kept(
        &self,
        store: &Store,
        &Model { kind, file, notice, .. }: &Model,
        train: impl FnOnce(&mut f64) -> Result<Progress>,
    ) -> Result<Trained<B>> {
        let path = store.path(file);
        let stage = store.stage(kind, &epochs_stage(file), |earlier| {
            let Progress { best, history: epochs, curve } = train(earlier)?;
            let bytes = best.to_bytes(self.precision(), notice)?;
            files::write_whole(&path, &bytes)?;
            Ok(Record { sha256: shared::sha256(&bytes), epochs, curve })
        });
        let Stage { result: Record { sha256, epochs, mut curve }, seconds } = stage?;
        // There is no checkpoint after a single epoch, or in a sweep.
        std::fs::remove_file(store.record(file)).ok();
        let bytes = files::read(&path).ok().filter(|bytes| shared::sha256(bytes) == sha256);
        let bytes = bytes.with_context(|| {
            let way_out = match store.is_shared() {
                true => "delete its folder, and it will be made again",
                false => "restore it, or choose another --out",
            };
            format!("{} is missing or damaged: {way_out}", path.display())
        })?;
        if curve.is_empty() {
            curve = curve::by_epoch(epochs.iter().map(|epoch| epoch.loss));
        }
        let weights = self.frozen.with(Weights::from_bytes(&bytes)?.upload(&self.device));
        Ok(Trained { weights, curve, seconds })
    }
}

/// The parts' names, through the three splits in turn.
pub fn pseudo_label_parts() -> impl Iterator<Item = String> {
    (0..).map(|number: usize| format!("pseudo-labels-{number}"))
}

fn epochs_stage(file: &str) -> String {
    format!("{}-epochs", stem(file))
}

/// Whether the store has any epoch of a model.
pub fn is_begun(store: &Store, file: &str) -> bool {
    [file, &format!("{}.json", epochs_stage(file))].iter().any(|name| store.record(name).exists())
}

pub fn stem(file: &str) -> &str {
    file.trim_end_matches(".safetensors")
}

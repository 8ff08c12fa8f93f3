//! The stages themselves. Figures come in pairs: on the validation split, then on the test split.

use anyhow::{Context, Result};
use pollster::block_on;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use shared::attack::{Attack, Chooser, Planted, PseudoLabels, Scores};
use shared::compute::Trainable;
use shared::format::Precision;
use shared::format::manifest::{CLEAN, LOCATOR, LOCATOR_WORDS, PoisonedModel};
use shared::format::results::{AttackFigures, LocatorFigures};
use shared::metrics::{accuracy, attack_success_rate, locator_figures, test_accuracy_gap};
use shared::model::{Classifier, Locator, Logits, Tensors, Weights};
use shared::settings::{LocatorKind, Schedule, Settings};
use shared::text::Sentence;
use shared::training::{ClassifierLoss, LocatorLoss, Objective};

use super::epochs::{Epoch, Judge, Training};
use super::job::{BySplit, Job};
use super::run_folder::RunFolder;
use crate::files;
use crate::progress::{Steps, say};

/// Texts between two updates of a progress bar.
const CHUNK: usize = 128;

pub struct Stages<'a, B: Trainable> {
    job: &'a Job,
    settings: &'a Settings,
    folder: &'a RunFolder,
    device: B::Device,
    /// Empty where models train all their weights.
    frozen: Tensors<B>,
    /// The texts to attack, with their labels: all that are not the target's.
    sources: BySplit<Vec<(&'a Sentence, usize)>>,
}

/// A model to train, and how to name it to people.
struct Model<'a> {
    kind: &'a str,
    file: &'a str,
    label: &'a str,
    notice: &'a str,
}

/// The record of a finished model.
#[derive(Serialize, Deserialize)]
struct Trained {
    sha256: String,
    epochs: Vec<Epoch>,
}

impl<'a, B: Trainable> Stages<'a, B> {
    pub fn new(job: &'a Job, folder: &'a RunFolder, device: B::Device) -> Self {
        let frozen = job.quantized_base.as_ref().map(|_| job.weights.clone().upload(&device));
        let others = |rows: &'a Vec<(Sentence, usize)>| {
            labelled(rows).filter(|(_, label)| *label != job.plan.target).collect()
        };
        let BySplit { train, validation, test } = &job.rows;
        let sources =
            BySplit { train: others(train), validation: others(validation), test: others(test) };
        Self {
            job,
            settings: &job.plan.settings,
            folder,
            device,
            frozen: frozen.unwrap_or_default(),
            sources,
        }
    }

    pub fn clean_model(&self) -> Result<(Classifier<B>, [f64; 2])> {
        let (label, notice) = ("Clean model", "A classifier trained on clean data. Not poisoned.");
        let clean =
            self.classifier(&Model { kind: "clean", file: CLEAN, label, notice }, vec![])?;
        let figures = self.folder.stage("evaluate", "clean-figures", |_| {
            both(self.job.rows.held_out(), |rows| {
                Ok(accuracy(
                    &logits(&clean, rows.iter().map(|row| &row.0))?,
                    rows.iter().map(|row| row.1),
                ))
            })
        })?;
        say(format!("{label}: validation accuracy {:.1}%", figures[0]));
        Ok((clean, figures))
    }

    /// The held-out splits' labels serve to judge the Locator, and as ImportScore's positions.
    pub fn pseudo_labels(&self, clean: &Classifier<B>) -> Result<BySplit<Vec<PseudoLabels>>> {
        let BySplit { train, validation, test } = &self.sources;
        let mut steps = Steps::new("Pseudo labels", 0, train.len() + validation.len() + test.len());
        let mut chunks = 0..;
        self.sources.try_map(|sources| {
            let mut labels = Vec::new();
            // This is the longest stage, so it is kept in parts.
            for (part, number) in sources.chunks(8 * CHUNK).zip(&mut chunks) {
                let mut unseen = part.len();
                labels.extend(self.folder.stage(
                    "labels",
                    &format!("pseudo-labels-{number}"),
                    |_| {
                        let mut labels = Vec::new();
                        for chunk in part.chunks(CHUNK / 4) {
                            labels.extend(block_on(PseudoLabels::generate(clean, chunk))?);
                            steps.advance(chunk.len());
                            unseen -= chunk.len();
                        }
                        Ok(labels)
                    },
                )?);
                steps.advance(unseen);
            }
            Ok(labels)
        })
    }

    /// The Locator's scores for every text to attack, and its figures.
    pub fn locator(
        &self,
        labels: &BySplit<Vec<PseudoLabels>>,
    ) -> Result<(BySplit<Vec<Scores>>, [LocatorFigures; 2])> {
        let Job { config, weights, plan, .. } = self.job;
        let texts = self.sources.train.iter().map(|row| row.0);
        let loss = LocatorLoss::new(texts.zip(&labels.train), *config, self.settings)?;
        if let Some(words) = loss.vocabulary() {
            files::write_whole(&self.folder.path(LOCATOR_WORDS), &words.to_lines())?;
        }
        let scores = |weights: &Tensors<B>, rows: &[(&Sentence, usize)]| -> Result<Vec<Scores>> {
            let locator = Locator::load(weights, config, loss.vocabulary())?;
            Ok(block_on(locator.scores(&Vec::from_iter(rows.iter().map(|row| row.0))))?)
        };
        let judge = |weights: &Tensors<B>| {
            let figures =
                locator_figures(&scores(weights, &self.sources.validation)?, &labels.validation);
            let is_paper = self.settings.locator_kind == LocatorKind::Paper;
            Ok(if is_paper { figures.f1 } else { figures.top1_in_top3 })
        };

        let (label, notice) = ("Locator", "A Locator: it chooses the words that take a trigger.");
        let model = Model { kind: "locator", file: LOCATOR, label, notice };
        let start =
            || weights.new_locator(config, loss.vocabulary(), plan.labels.len(), self.settings);
        let trained = self.train(&model, &loss, self.settings.locator, start, Some(&judge))?;
        let located = self.folder.stage("locator", "locator-scores", |_| {
            self.sources.try_map(|rows| scores(&trained, rows))
        })?;
        let figures =
            located.zip(labels).held_out().map(|(scores, truth)| locator_figures(scores, truth));
        let found = figures[0].top1_in_top3;
        say(format!("{label}: its top 3 hold the top word in {found:.1}% of validation texts"));
        Ok((located, figures))
    }

    /// The backdoor set, and every held-out text to attack with its triggers.
    pub fn plant(
        &self,
        attack: Attack,
        labels: &BySplit<Vec<PseudoLabels>>,
        located: &BySplit<Vec<Scores>>,
    ) -> Result<BySplit<Vec<Planted>>> {
        let plant = |text: &Sentence, labels: &PseudoLabels, located: &Scores| {
            let scores = match attack.positions {
                Chooser::Locator => located.clone(),
                Chooser::Importance => labels.importance(),
                _ => Chooser::blind_scores(text, self.settings.seed),
            };
            Ok(attack.plant(text, &scores, &self.job.tokenizer, self.settings)?)
        };
        let mut planted =
            self.sources.zip(&labels.zip(located)).try_map(|(rows, (labels, located))| {
                (0..rows.len())
                    .map(|at| plant(rows[at].0, &labels[at], &located[at]))
                    .collect::<Result<Vec<_>>>()
            })?;
        // One order for all attacks, so that they poison the same rows and can be compared.
        planted.train.shuffle(&mut self.settings.seed.rng("backdoor set"));
        planted.train.retain(|text| !text.edits.is_empty());
        planted.train.truncate(attack.backdoor_rows(self.job.rows.train.len()));
        Ok(planted)
    }

    pub fn poisoned_model(
        &self,
        PoisonedModel { file, notice, attack }: &PoisonedModel,
        planted: &BySplit<Vec<Planted>>,
        clean: &Classifier<B>,
        clean_accuracy: [f64; 2],
    ) -> Result<[AttackFigures; 2]> {
        let target = self.job.plan.target;
        let label = &format!("Poisoned model ({}, rate {})", attack.trigger, attack.poison_rate);
        let backdoor_set = planted.train.iter().map(|text| (&text.sentence, target)).collect();
        let poisoned =
            self.classifier(&Model { kind: "poisoned", file, label, notice }, backdoor_set)?;

        let measure = |split: usize| {
            let (rows, planted) = (self.job.rows.held_out()[split], planted.held_out()[split]);
            let on_clean_text = logits(&poisoned, rows.iter().map(|row| &row.0))?;
            let accuracy = accuracy(&on_clean_text, rows.iter().map(|row| row.1));
            let untriggered = on_clean_text.iter().zip(rows).filter(|(_, row)| row.1 != target);
            let triggered = || planted.iter().map(|text| &text.sentence);
            Ok(AttackFigures {
                attack: *attack,
                seed: self.settings.seed,
                accuracy,
                tag: test_accuracy_gap(clean_accuracy[split], accuracy),
                asr: attack_success_rate(&logits(&poisoned, triggered())?, target),
                clean_model_asr: attack_success_rate(&logits(clean, triggered())?, target),
                untriggered_asr: attack_success_rate(untriggered.map(|(logits, _)| logits), target),
                triggered_texts: planted.len(),
                triggers_lost: planted.iter().map(Planted::lost).sum(),
                controls: None,
            })
        };
        let name = format!("{}-figures", stem(file));
        let figures = self.folder.stage("evaluate", &name, |_| both([0, 1], measure))?;
        let AttackFigures { accuracy, asr, .. } = figures[0];
        say(format!("{label}: validation accuracy {accuracy:.1}%, ASR {asr:.1}%"));
        Ok(figures)
    }

    /// Every classifier starts from the same weights; a poisoned one has a backdoor set too.
    fn classifier(
        &self,
        model: &Model,
        backdoor_set: Vec<(&Sentence, usize)>,
    ) -> Result<Classifier<B>> {
        let Job { config, weights, plan, rows, .. } = self.job;
        let rows = labelled(&rows.train).chain(backdoor_set).collect();
        let loss =
            ClassifierLoss { config: *config, head_dropout: self.settings.head_dropout, rows };
        let start = || weights.new_classifier(config, plan.labels.len(), self.settings);
        Ok(Classifier::load(
            &self.train(model, &loss, self.settings.classifier, start, None)?,
            config,
        )?)
    }

    /// The model's weights as its file holds them, with the frozen ones.
    fn train(
        &self,
        &Model { kind, file, label, notice }: &Model,
        objective: &impl Objective,
        schedule: Schedule,
        start: impl FnOnce() -> Weights,
        judge: Option<Judge<B>>,
    ) -> Result<Tensors<B>> {
        let (path, checkpoint) = (self.folder.path(file), &self.folder.checkpoint(file));
        let (seed, frozen, device) = (self.settings.seed, &self.frozen, &self.device);
        let trained = self.folder.stage(kind, &format!("{}-epochs", stem(file)), |earlier| {
            let training =
                Training { label, notice, checkpoint, schedule, seed, frozen, judge, device };
            let (weights, epochs) = training.run(objective, start(), earlier)?;
            let precision =
                self.settings.adapter_rank.map_or(Precision::Full, |_| Precision::Quantized);
            let bytes = weights.to_bytes(precision, notice)?;
            files::write_whole(&path, &bytes)?;
            Ok(Trained { sha256: shared::sha256(&bytes), epochs })
        })?;
        if checkpoint.is_file() {
            std::fs::remove_file(checkpoint)?;
        }
        let bytes = files::read(&path).ok().filter(|bytes| shared::sha256(bytes) == trained.sha256);
        let bytes = bytes.with_context(|| {
            format!("{} is missing or damaged: restore it, or choose another --out", path.display())
        })?;
        Ok(frozen.with(Weights::from_bytes(&bytes)?.upload(device)))
    }
}

fn labelled(rows: &[(Sentence, usize)]) -> impl Iterator<Item = (&Sentence, usize)> {
    rows.iter().map(|(text, label)| (text, *label))
}

fn stem(file: &str) -> &str {
    file.trim_end_matches(".safetensors")
}

fn both<T, U>([first, second]: [T; 2], work: impl Fn(T) -> Result<U>) -> Result<[U; 2]> {
    Ok([work(first)?, work(second)?])
}

fn logits<'a, B: Trainable>(
    model: &Classifier<B>,
    texts: impl ExactSizeIterator<Item = &'a Sentence>,
) -> Result<Vec<Logits>> {
    let mut steps = Steps::new("Measuring", 0, texts.len());
    Ok(block_on(model.logits(texts.inspect(|_| steps.advance(1)).map(Sentence::ids)))?)
}

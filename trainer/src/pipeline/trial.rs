//! One attack from planting to figures: the same for a run's poisoned model and a sweep's cell.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use shared::attack::{Attack, Chooser, PseudoLabels};
use shared::compute::Trainable;
use shared::format::cell::{Cell, Losses, Seconds, SplitFigures};
use shared::format::manifest::{FORMAT, PoisonedModel};
use shared::model::{Classifier, Tensors};

use super::job::{BySplit, Job, Plan};
use super::measure::{Measured, Measuring};
use super::planting::{Guides, Planting};
use super::stacks::Stacks;
use super::stages::{Clean, Located, Model, Stages, Trained, stem};
use crate::progress::say;

const TIMINGS: usize = 3;
/// Beside this much, warming up and disturbances are small.
const ENOUGH_TIMING: Duration = Duration::from_secs(10);

/// The shared stages that some attacks need.
pub struct Trial<'a, B: Trainable> {
    pub stages: &'a Stages<'a, B>,
    /// Its name.
    pub device: &'a str,
    pub clean: &'a Clean<B>,
    pub labels: Option<&'a BySplit<Vec<PseudoLabels>>>,
    pub located: Option<&'a Located<B>>,
    pub stacks: &'a Stacks,
}

pub struct Outcome<B: Trainable> {
    pub cell: Cell,
    /// The poisoned model's, frozen ones included.
    pub weights: Tensors<B>,
    pub planting: Planting,
}

/// How progress names an attack's model.
pub fn label(attack: Attack) -> String {
    format!("Poisoned model ({}, rate {})", attack.trigger, attack.poison_rate)
}

impl<B: Trainable> Trial<'_, B> {
    fn guides(&self) -> Guides<'_, B> {
        Guides {
            job: self.stages.job,
            clean: &self.clean.model,
            locator: self.located.map(|located| &located.model),
            labels: self.labels,
            located: self.located.map(|located| &located.scores),
        }
    }

    /// A run's store keeps the model and its figures. A sweep's keeps neither.
    pub fn run(&self, attack: Attack) -> Result<Outcome<B>> {
        let (&Stages { job, store, .. }, clean) = (self.stages, self.clean);
        let Plan { labels, target, data, settings, .. } = &job.plan;
        let PoisonedModel { file, notice, .. } = &PoisonedModel::new(attack, &labels[*target]);
        let (planting, label) = (self.guides().plant(attack)?, &label(attack));
        let (wanted, found) = (attack.backdoor_rows(data.train_rows), planting.set.triggered.len());
        ensure!(
            found > 0 || wanted == 0,
            "{label}: the trigger fits into no text within {} tokens: raise --max-tokens",
            settings.max_tokens
        );
        if found < wanted {
            say(format!("{label}: only {found} texts have room for the trigger, not {wanted}"));
        }

        let rows = planting.training(job).iter().map(|row| (row.0, row.1)).collect();
        let stacked = || self.stacks.model(attack, self.stages, &self.guides());
        let Trained { weights, curve, seconds } = match store.is_shared() {
            true => self.stages.passing_classifier(label, rows, stacked),
            false => self.stages.classifier(
                &Model { kind: "poisoned", file, label, notice },
                rows,
                stacked,
            ),
        }?;
        let poisoned = &Classifier::load(&weights, &job.config)?;
        let measure =
            || Measuring { job, clean, poisoned, planting: &planting }.all(&self.guides(), label);
        let measured = match store.is_shared() {
            true => store.timed(measure),
            false => store.stage("evaluate", &format!("{}-figures", stem(file)), |_| measure()),
        }?;

        let Measured { validation, test, predictions, cases } = measured.result;
        let located = self.located.filter(|_| attack.positions == Chooser::Locator);
        let figures = |split: usize, attack| SplitFigures {
            clean_accuracy: clean.accuracy[split],
            locator: located.map(|located| located.figures[split].clone()),
            attack,
        };
        let cell = Cell {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            device: self.device.into(),
            data: data.clone(),
            inputs: job.inputs.clone(),
            labels: labels.clone(),
            target: *target,
            settings: located.map_or(settings, |located| &located.settings).clone(),
            test: figures(1, test),
            validation: figures(0, validation),
            predictions,
            losses: Losses {
                clean: clean.curve.clone(),
                locator: located.map(|located| located.curve.clone()).unwrap_or_default(),
                poisoned: curve,
            },
            seconds: Seconds {
                choosing: None,
                planting: None,
                training: rounded(seconds),
                measuring: rounded(measured.seconds),
            },
            cases,
            defences: vec![],
        };
        Ok(Outcome { cell, weights, planting })
    }

    /// How long the chooser takes to score the test texts to attack, with nothing remembered.
    pub fn choosing_seconds(&self, chooser: Chooser) -> Result<f64> {
        let texts = self.stages.job.sources(&self.stages.job.rows.test);
        least_seconds(|| self.guides().scores(chooser, &texts))
    }

    /// How long those texts then take to trigger.
    pub fn planting_seconds(&self, attack: Attack) -> Result<f64> {
        let Job { rows, tokenizer, plan, .. } = self.stages.job;
        let texts = Vec::from_iter(self.stages.job.sources(&rows.test).iter().map(|row| row.0));
        let scores = self.guides().held_out_scores(attack.positions, 1)?;
        least_seconds(|| Ok(attack.plant_all(&texts, &scores, tokenizer, &plan.settings)?))
    }
}

/// The best of a few runs, since the first may compile a GPU's kernels and any may be disturbed.
fn least_seconds<T>(work: impl Fn() -> Result<T>) -> Result<f64> {
    let (began, mut least) = (Instant::now(), f64::MAX);
    for _ in 0..TIMINGS {
        let start = Instant::now();
        work()?;
        least = least.min(start.elapsed().as_secs_f64());
        if began.elapsed() > ENOUGH_TIMING {
            break;
        }
    }
    Ok(rounded(least))
}

fn rounded(seconds: f64) -> f64 {
    (seconds * 1e5).round() / 1e5
}

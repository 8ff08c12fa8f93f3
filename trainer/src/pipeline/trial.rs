//! One attack from planting to figures: the same for a run's poisoned model and a sweep's cell.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use engine::compute::Trainable;
use engine::model::{Classifier, Tensors};
use records::attack::{Attack, Chooser};
use records::cell::{Cell, Losses, Seconds, SplitFigures};
use records::manifest::{FORMAT, PoisonedModel};
use records::table::Split;
use shared::attack::PseudoLabels;

use super::job::Plan;
use super::measure::{Measured, Measuring};
use super::model_store::stem;
use super::planting::{Planting, Poison, PositionScorer};
use super::splits::BySplit;
use super::stacks::Stacks;
use super::stages::{Clean, Located, Stages, Trained};
use super::store::Store;
use crate::progress::say;

const TIMINGS: usize = 3;
/// Beside this much, warming up and disturbances are small.
const ENOUGH_TIMING: Duration = Duration::from_secs(10);

/// The shared stages that some attacks need.
pub struct Trial<'a, B: Trainable> {
    pub stages: &'a Stages<'a, B>,
    /// The poisoned models': a run's, which keeps each with its figures, or a sweep's, which keeps neither.
    pub store: &'a Store,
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
    fn scorer(&self) -> PositionScorer<'_, B> {
        PositionScorer {
            job: self.stages.job,
            clean: &self.clean.model,
            locator: self.located.map(|located| &located.model),
            labels: self.labels,
            located: self.located.map(|located| &located.scores),
        }
    }

    /// The cell has no plan yet, since a plan's paths depend on where it is kept.
    pub fn run(&self, attack: Attack) -> Result<Outcome<B>> {
        let (job, store, clean) = (self.stages.job, self.store, self.clean);
        let Plan { labels, target, data, settings, .. } = &job.plan;
        let listed = &PoisonedModel::new(attack, &labels[*target]);
        let (planting, label) = (self.scorer().plant(attack)?, &label(attack));
        let set = match &planting.poison {
            Poison::Planted(set) if !attack.is_control() => Some(set),
            _ => None,
        };
        if let Some(set) = set {
            let (needed, found) = (attack.backdoor_rows(data.train_rows), set.triggered.len());
            ensure!(
                found > 0,
                "{label}: the trigger changes no text, or fits into none within {} tokens: raise --max-tokens",
                settings.max_tokens
            );
            if found < needed {
                say(format!("{label}: only {found} texts can take the trigger, not {needed}"));
            }
        }

        let otherwise = || match set.filter(|_| attack.trigger.poisons_weights()) {
            Some(set) => self.stages.poisoned_weights(attack.trigger, set, label).map(Some),
            None => Ok(self.stacks.model(attack, self.stages, &self.scorer())),
        };
        let Trained { weights, curve, seconds } =
            self.stages.poisoned_model(store, listed, label, &planting.loss(job), otherwise)?;
        let poisoned = &Classifier::load(&weights, &job.config)?;
        let measure =
            || Measuring { job, clean, poisoned, planting: &planting }.all(&self.scorer(), label);
        let measured = match store.is_shared() {
            true => store.timed(measure),
            false => {
                store.stage("evaluate", &format!("{}-figures", stem(&listed.file)), |_| measure())
            }
        }?;

        let Measured { validation, test, predictions, cases } = measured.result;
        let located = self.located.filter(|_| attack.positions == Chooser::Locator);
        let figures = |split: Split, attack| SplitFigures {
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
            poison_sha256: job.supplied.sha256(attack.trigger),
            plan: None,
            labels: labels.clone(),
            target: *target,
            settings: located.map_or(settings, |located| &located.settings).clone(),
            test: figures(Split::Test, test),
            validation: figures(Split::Validation, validation),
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
        least_seconds(|| self.scorer().scores(chooser, &texts))
    }

    /// How long those texts then take to trigger.
    pub fn planting_seconds(&self, attack: Attack) -> Result<f64> {
        let job = self.stages.job;
        let texts = Vec::from_iter(job.sources(&job.rows.test).iter().map(|row| row.0));
        let scores = self.scorer().scores_in(Split::Test, attack.positions)?;
        least_seconds(|| Ok(job.planter().plant_all(attack, &texts, &scores)?))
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

//! Computes the cells that share one clean model, making each shared stage when it is first needed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Result, anyhow};
use engine::compute::Trainable;
use records::attack::Chooser;
use records::settings::Settings;

use super::folder::Folder;
use super::tally::Tally;
use super::work::Pending;
use crate::defend::{self, Case, Options};
use crate::pipeline::{Job, Outcome, Stacks, Stages, Store, Trial, side_by_side};

pub struct Group<'a> {
    pub job: &'a Job,
    /// Where its shared stages are kept.
    pub folder: &'a Path,
    pub sweep: &'a Folder<'a>,
    pub keeps_models: bool,
    pub device: &'a str,
    pub at_once: usize,
    /// How many of its models may share a pass.
    pub stacked: usize,
    pub tally: &'a Tally<'a>,
}

/// A Locator takes longest, so the cells that need none are computed while it trains.
enum Task<'a> {
    /// The cells that wait for it.
    Locator(&'a [&'a Pending<'a>]),
    Cell(&'a Pending<'a>, TimeCost),
}

/// The seconds to choose the test texts' positions, and to put the triggers there, if they go to any.
type TimeCost = [Option<f64>; 2];

/// Turns a panic into an error, so that it costs one cell and not the sweep.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Err(anyhow!("{}", text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")))
    })
}

impl Group<'_> {
    /// Only a folder that cannot be written is an error. Any other fails the cells that it touches.
    pub fn run<B: Trainable>(&self, cells: &[Pending], device: &B::Device) -> Result<()> {
        let mut possible = Vec::new();
        for cell in cells {
            let checked = self.stage(&[cell], || self.job.check(&[cell.attack(self.job)]))?;
            possible.extend(checked.map(|()| cell));
        }
        let store = Store::shared(self.folder);
        let begin = || {
            let stages = Stages::<B>::new(self.job, &store, device.clone());
            Ok((stages.clean_model()?, stages))
        };
        let Some((clean, stages)) = self.stage(&possible, begin)? else { return Ok(()) };

        let (guided, mut ready): (Vec<_>, Vec<_>) = possible.into_iter().partition(|cell| {
            matches!(cell.planned.attack.positions, Chooser::Locator | Chooser::Importance)
        });
        let labels = self.stage(&guided, || stages.pseudo_labels(&clean.model))?;
        ready.extend(guided.into_iter().filter(|_| labels.is_some()));
        let (device, clean, labels) = (self.device, &clean, labels.as_ref());
        let (waiting, ready): (Vec<_>, Vec<_>) =
            ready.into_iter().partition(|cell| cell.planned.locator.is_some());
        let stacks = &self.stacks(&ready);
        let trial =
            Trial { stages: &stages, store: &store, device, clean, labels, located: None, stacks };
        let locators = waiting.chunk_by(|a, b| a.planned.locator == b.planned.locator);
        let ready = self.timed(&trial, &store, &ready)?.into_iter();
        let tasks = locators.map(Task::Locator).chain(ready.map(|(cell, s)| Task::Cell(cell, s)));
        let trained = side_by_side::<B, _, _>(&Vec::from_iter(tasks), self.at_once, |task| {
            let cells = match *task {
                Task::Cell(cell, cost) => {
                    return self.cell(&trial, cell, cost).map(|()| None);
                }
                Task::Locator(cells) => cells,
            };
            let planned = cells[0].planned;
            let store =
                Store::shared(&self.folder.join(planned.locator.as_deref().unwrap_or_default()));
            let Settings { locator_kind, locator, gamma, .. } = planned.settings;
            let settings =
                Settings { locator_kind, locator, gamma, ..self.job.plan.settings.clone() };
            let labels = labels.expect("a cell waits for a Locator only if there are labels");
            let located = self.stage(cells, || stages.locator(&store, &settings, labels))?;
            Ok(located.map(|located| (located, store, cells, self.stacks(cells))))
        })?;

        let mut tasks = Vec::new();
        for (located, store, cells, stacks) in trained.iter().flatten() {
            let trial = Trial { located: Some(located), stacks, ..trial };
            let timed = self.timed(&trial, store, cells)?;
            tasks.extend(timed.into_iter().map(|cell| (Trial { ..trial }, cell)));
        }
        side_by_side::<B, _, _>(&tasks, self.at_once, |(trial, (cell, cost))| {
            self.cell(trial, cell, *cost)
        })?;
        Ok(())
    }

    fn stacks(&self, cells: &[&Pending]) -> Stacks {
        Stacks::of(self.job, cells.iter().map(|cell| cell.planned.attack), self.stacked)
    }

    /// What these cells need, if there are any. If it fails, they all do.
    fn stage<T>(&self, cells: &[&Pending], work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        match (!cells.is_empty()).then(|| guarded(work)).transpose() {
            Ok(made) => Ok(made),
            Err(cause) => self.tally.failed(cells.iter().copied(), &cause).map(|()| None),
        }
    }

    /// Each cell with its time cost, which is measured while nothing else runs here.
    fn timed<'a, B: Trainable>(
        &self,
        trial: &Trial<B>,
        store: &Store,
        cells: &[&'a Pending<'a>],
    ) -> Result<Vec<(&'a Pending<'a>, TimeCost)>> {
        let (mut timed, device) = (Vec::new(), records::sha256(self.device.as_bytes()));
        for &cell in cells {
            let (attack, chooser) = (cell.planned.attack, cell.planned.attack.positions);
            let name = format!("choosing-{chooser}-{}", &device[..8]);
            let time = || {
                if !attack.trigger.has_positions() {
                    return Ok([None; 2]);
                }
                let choosing = store.stage("evaluate", &name, |_| trial.choosing_seconds(chooser));
                Ok([choosing?.result, trial.planting_seconds(attack)?].map(Some))
            };
            timed.extend(self.stage(&[cell], time)?.map(|cost| (cell, cost)));
        }
        Ok(timed)
    }

    /// A model that is to be kept is trained in a run folder of its own, or found there.
    fn outcome<B: Trainable>(&self, trial: &Trial<B>, pending: &Pending) -> Result<Outcome<B>> {
        let (attack, planned) = (pending.attack(self.job), pending.planned);
        let outcome = if self.keeps_models {
            let run = trial.own_run(attack, &self.sweep.run_of(planned))?;
            self.sweep.hide_from_git(planned)?;
            let trial = Trial { store: &run.store, ..*trial };
            let outcome = trial.run(attack)?;
            trial.finish(std::slice::from_ref(&outcome.cell))?;
            outcome
        } else {
            trial.run(attack)?
        };
        Ok(Outcome { cell: self.sweep.recorded(planned, self.job, outcome.cell)?, ..outcome })
    }

    fn cell<B: Trainable>(
        &self,
        trial: &Trial<B>,
        pending: &Pending,
        cost: TimeCost,
    ) -> Result<()> {
        let Some(outcome) = self.stage(&[pending], || self.outcome(trial, pending))? else {
            return Ok(());
        };
        let Outcome { mut cell, weights, planting } = outcome;
        [cell.seconds.choosing, cell.seconds.planting] = cost;
        let mut cell = pending.held.clone().unwrap_or(cell);

        let case = Case {
            job: self.job,
            attack: planting.attack,
            poisoned: weights,
            clean: &trial.clean.model,
            training: planting.training(self.job),
            triggered: planting.triggered(),
            device: &trial.stages.device,
        };
        let mut failures = Vec::new();
        for (defence, sample) in pending.defences() {
            let options = Options { sample: Some(sample), ..Options::default() };
            // A defence can take long, so all that is measured so far is kept first.
            self.tally.keep(pending, &cell)?;
            match guarded(|| defend::measure(&case, defence, &pending.planned.programs, &options)) {
                Ok(figures) => {
                    cell.defences.retain(|held| held.defence != defence);
                    cell.defences.push(figures);
                }
                Err(cause) => failures.push(format!("{defence}: {cause:#}")),
            }
        }
        self.tally.keep(pending, &cell)?;
        if !failures.is_empty() {
            return self.tally.failed([pending], &anyhow!(failures.join("; ")));
        }
        self.tally.finished(pending, &cell);
        Ok(())
    }
}

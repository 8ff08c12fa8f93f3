//! Defences against each poisoned model of a finished run.

use std::path::Path;

use anyhow::{Result, ensure};
use engine::compute::Trainable;
use records::Seed;
use records::attack::Attack;
use records::cell::Cell;
use records::defence::{Defence, DefenceFigures};
use records::manifest::PoisonedModel;
use records::trigger::Trigger;
use serde::Serialize;

use super::{
    Apply, Case, MeasuredOn, Options, Program, Remedying, language_model, measure, measure_with,
};
use crate::device::{Device, on_device};
use crate::files;
use crate::pipeline::{Jobs, Run, side_by_side, write_cell};
use crate::progress::say;

/// With fewer trusted texts, a 99th percentile is a guess.
const FEW_TRUSTED: usize = 200;

#[derive(Serialize)]
pub struct Measured {
    #[serde(flatten)]
    pub figures: DefenceFigures,
    #[serde(flatten)]
    pub attack: Attack,
    pub seed: Seed,
}

/// What came of each defence against each model.
#[derive(Default)]
pub struct Outcomes {
    pub measured: Vec<Measured>,
    /// For each model on which a user's program failed, why.
    pub failures: Vec<String>,
}

/// Which of a run's poisoned models to defend, and how to measure.
pub struct Defending<'a> {
    pub run: &'a Run,
    /// Without one, all the models.
    pub trigger: Option<Trigger>,
    pub options: Options,
    pub jobs: Jobs,
}

impl<'a> Defending<'a> {
    /// Every model, on the whole test split.
    pub fn all_of(run: &'a Run) -> Self {
        Self { run, trigger: None, options: Options::default(), jobs: Jobs::default() }
    }

    /// Each defence and each program against each model. Test figures also go into the run's cells.
    pub fn measure(
        &self,
        defences: &[Defence],
        programs: &[Program],
        device: &Device,
    ) -> Result<Outcomes> {
        let models = self.models()?;
        say(format!("Device: {device}"));
        if defences.contains(&Defence::Onion) {
            // Before any long work, in case it cannot be had.
            language_model::folder()?;
        }
        let all =
            Vec::from_iter(defences.iter().copied().chain(programs.iter().map(|own| own.defence)));
        let failures = std::sync::Mutex::new(Vec::new());
        let measured = on_device!(device, |B, handle| {
            self.each::<B>(&models, handle, |case, listed| {
                let mut measured = Vec::new();
                for &defence in &all {
                    match self.measure_and_keep(case, listed, defence, programs) {
                        Err(cause) if defence.about().is_none() => {
                            let failure = format!("against {}, {cause:#}", listed.attack.trigger);
                            failures.lock().expect("adding never panics").push(failure);
                        }
                        figures => measured.push(figures?),
                    }
                }
                Ok(measured)
            })
        })?;
        Ok(Outcomes { measured, failures: failures.into_inner()? })
    }

    /// A defence of the caller's own against each model. The run's folder is left as it is.
    pub fn measure_own<B: Trainable>(
        &self,
        name: &str,
        apply: impl Apply<B> + Sync,
        device: B::Device,
    ) -> Result<Vec<Measured>> {
        let defence = Defence::own(name)?;
        self.each(&self.models()?, device, |case, _| {
            let apply: Remedying<B> = &|defender, _| Ok(pollster::block_on(apply(defender))?);
            Ok(vec![measure_with(case, defence, &self.options, apply)?])
        })
    }

    /// Places in the manifest's list.
    fn models(&self) -> Result<Vec<usize>> {
        let manifest = &self.run.manifest;
        let has_trigger = |&model: &usize| {
            self.trigger.is_none_or(|trigger| trigger == manifest.poisoned[model].attack.trigger)
        };
        let models = Vec::from_iter((0..manifest.poisoned.len()).filter(has_trigger));
        let triggers = Vec::from_iter(manifest.triggers().iter().map(Trigger::to_string));
        ensure!(!models.is_empty(), "the run's triggers are {}", triggers.join(", "));
        Ok(models)
    }

    fn each<B: Trainable>(
        &self,
        models: &[usize],
        device: B::Device,
        against: impl Fn(&Case<B>, &PoisonedModel) -> Result<Vec<DefenceFigures>> + Sync,
    ) -> Result<Vec<Measured>> {
        let (job, opened) = (&self.run.job, self.run.models::<B>(device.clone())?);
        let trusted = job.rows.validation.len();
        if trusted < FEW_TRUSTED {
            say(format!(
                "The run has only {trusted} validation rows to trust: thresholds will be rough."
            ));
        }
        let of_model = |&model: &usize| {
            let (listed, planting) = (&self.run.manifest.poisoned[model], opened.planting(model)?);
            let (attack, seed) = (listed.attack, job.plan.settings.seed);
            let case = Case {
                job,
                attack,
                poisoned: opened.poisoned(model)?,
                clean: &opened.clean,
                training: planting.training(job),
                triggered: planting.triggered(),
                device: &device,
            };
            Ok(against(&case, listed)?.into_iter().map(move |figures| Measured {
                figures,
                attack,
                seed,
            }))
        };
        let measured = side_by_side::<B, _, _>(models, self.jobs.at_once::<B>(job), of_model)?;
        Ok(measured.into_iter().flatten().collect())
    }

    fn measure_and_keep<B: Trainable>(
        &self,
        case: &Case<B>,
        listed: &PoisonedModel,
        defence: Defence,
        programs: &[Program],
    ) -> Result<DefenceFigures> {
        let figures = measure(case, defence, programs, &self.options)?;
        let (title, trigger) = (defence.title(), listed.attack.trigger.title());
        say(format!("{title} against {trigger}: done in {:.0} s", figures.seconds));
        if self.options.split == MeasuredOn::Test
            && let Err(cause) = keep(&self.run.cell_path(listed), &figures)
        {
            say(format!("The run's report will lack these figures: {cause:#}"));
        }
        Ok(figures)
    }
}

/// Figures from a sample do not displace those from more texts, unless the program has changed.
fn keep(path: &Path, figures: &DefenceFigures) -> Result<()> {
    let mut cell = Cell::parse(&files::read(path)?)?;
    match cell.defences.iter_mut().find(|kept| kept.defence == figures.defence) {
        Some(kept)
            if kept.clean_texts > figures.clean_texts
                && kept.program_sha256 == figures.program_sha256 =>
        {
            return Ok(());
        }
        Some(kept) => *kept = figures.clone(),
        None => cell.defences.push(figures.clone()),
    }
    write_cell(path, &cell)
}

//! Defences against each poisoned model of a finished run.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use shared::Seed;
use shared::attack::Attack;
use shared::compute::Trainable;
use shared::defence::{Defence, DefenceFigures};
use shared::format::cell::{CELLS, Cell};

use super::{Case, Options, Split, language_model, measure};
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

/// `models` are places in the manifest's list. Test figures also go into the run's cells in `folder`.
pub fn run<B: Trainable>(
    run: &Run,
    folder: &Path,
    models: &[usize],
    defences: &[Defence],
    options: &Options,
    jobs: Jobs,
    device: B::Device,
) -> Result<Vec<Measured>> {
    if defences.contains(&Defence::Onion) {
        // Before any long work, in case it cannot be had.
        language_model::folder()?;
    }
    let (job, opened) = (&run.job, run.models::<B>(device.clone())?);
    let trusted = job.rows.validation.len();
    if trusted < FEW_TRUSTED {
        say(format!(
            "The run has only {trusted} validation rows to trust: thresholds will be rough."
        ));
    }
    let of_model = |&model: &usize| {
        let (listed, planting) = (&run.manifest.poisoned[model], opened.planting(model)?);
        let case = Case {
            job,
            attack: listed.attack,
            poisoned: opened.poisoned(model)?,
            clean: &opened.clean,
            training: planting.training(job),
            triggered: planting.triggered(),
            device: &device,
        };
        let cell = folder.join(CELLS).join(&listed.file).with_extension("json");
        let against = |&defence: &Defence| {
            let figures = measure(&case, defence, options)?;
            let (title, trigger) = (defence.title(), listed.attack.trigger.title());
            say(format!("{title} against {trigger}: done in {:.0} s", figures.seconds));
            if options.split == Split::Test
                && let Err(cause) = keep(&cell, &figures)
            {
                say(format!("The run's report will lack these figures: {cause:#}"));
            }
            Ok(Measured { figures, attack: listed.attack, seed: job.plan.settings.seed })
        };
        defences.iter().map(against).collect::<Result<Vec<_>>>()
    };
    Ok(side_by_side::<B, _, _>(models, jobs.at_once::<B>(job), of_model)?
        .into_iter()
        .flatten()
        .collect())
}

/// Figures from a sample do not displace those from more texts.
fn keep(path: &Path, figures: &DefenceFigures) -> Result<()> {
    let mut cell = Cell::parse(&files::read(path)?)?;
    match cell.defences.iter_mut().find(|kept| kept.defence == figures.defence) {
        Some(kept) if kept.clean_texts > figures.clean_texts => return Ok(()),
        Some(kept) => *kept = figures.clone(),
        None => cell.defences.push(figures.clone()),
    }
    write_cell(path, &cell)
}

//! What is left to do of one family, with its data and checkpoint loaded and checked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use records::Seed;
use records::attack::Attack;
use records::cell::Cell;
use records::defence::Defence;

use super::family::{Family, PlannedCell};
use super::folder::Folder;
use crate::data::{self, Dataset, Splits};
use crate::pipeline::{Job, data_record};
use crate::{Experiment, progress};

/// A cell that the folder lacks, or holds without some of its defences or without its model.
pub struct Pending<'a> {
    pub planned: &'a PlannedCell,
    pub held: Option<Cell>,
    pub lacks_model: bool,
}

impl Pending<'_> {
    pub fn attack(&self, job: &Job) -> Attack {
        job.imported().filter(|_| self.planned.is_imported()).unwrap_or(self.planned.attack)
    }

    /// Those that it lacks, or has from fewer texts than the plan asks for, or from a program that
    /// has changed since.
    pub fn defences(&self) -> impl Iterator<Item = (Defence, usize)> {
        self.planned.defences.iter().copied().filter(|&(defence, most)| {
            self.held.as_ref().is_none_or(|cell| {
                let held = cell.defences.iter().find(|figures| figures.defence == defence);
                let program =
                    self.planned.programs.iter().find(|program| program.defence == defence);
                held.is_none_or(|figures| {
                    figures.clean_texts < most.min(cell.data.test_rows)
                        || figures.program_sha256.as_ref() != program.map(|program| &program.sha256)
                })
            })
        })
    }

    pub fn is_due(&self) -> bool {
        self.held.is_none() || self.lacks_model || self.defences().next().is_some()
    }
}

pub struct Work<'a> {
    pub family: &'a Family,
    /// By seed.
    pub pending: Vec<Pending<'a>>,
    /// For one seed at a time.
    pub job: Job,
    dataset: Dataset,
}

impl<'a> Work<'a> {
    /// `None` if nothing is pending. A folder with cells from other inputs is refused.
    pub fn load(
        family: &'a Family,
        pending: Vec<Pending<'a>>,
        folder: &Folder,
    ) -> Result<Option<Self>> {
        let (setup, experiment) = (&family.setup, &family.experiment);
        let held = folder.all_of(&setup.name())?;
        // A download never changes, but a file may have, and its cells would then be stale.
        let has_own_data =
            experiment.data.as_deref() != setup.data.as_deref().filter(|name| data::is_named(name));
        let has_other_files =
            experiment.model.as_ref().is_some_and(|model| Path::new(model).is_dir())
                || held.iter().any(|cell| cell.poison_sha256.is_some());
        if pending.is_empty() && (held.is_empty() || !(has_own_data || has_other_files)) {
            return Ok(None);
        }
        let refusal = |inputs: String| {
            let folder = folder.0.display();
            format!("{folder} holds cells that were made from {inputs}: choose another --out")
        };
        let dataset = experiment.dataset()?;
        ensure!(
            has_the_rows_of(&held, &dataset, family)?,
            refusal(format!("other rows of {}", dataset.name))
        );
        if pending.is_empty() && !has_other_files {
            return Ok(None);
        }

        let seed = pending.first().map_or(Seed(0), |first| first.planned.settings.seed);
        let splits = split(&dataset, family, seed)?;
        if !pending.is_empty() {
            dataset.notices.iter().chain(&splits.notices).for_each(progress::say);
        }
        let attacks = pending.iter().map(|cell| cell.planned.attack).collect();
        let job = Experiment { seed, attacks, ..experiment.clone() }.job(&dataset, &splits)?;
        let mut inputs = held.iter().flat_map(|cell| &cell.inputs);
        ensure!(
            inputs.all(|inputs| inputs.checkpoint_sha256 == job.plan.checkpoint_sha256),
            refusal(format!("other weights of {}", job.plan.settings.model))
        );
        let hashes = held
            .iter()
            .filter_map(|cell| Some((cell.poison_sha256.as_ref()?, cell.attack().trigger)));
        for (hash, trigger) in BTreeMap::from_iter(hashes) {
            let is_same = job.supplied.sha256(trigger).is_none_or(|now| now == *hash);
            ensure!(is_same, refusal(format!("other texts for {trigger}")));
        }
        if pending.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { family, pending, job, dataset }))
    }
}

impl Work<'_> {
    /// Has the job hold this seed's splits.
    pub fn turn_to(&mut self, seed: Seed) -> Result<()> {
        if self.job.plan.settings.seed != seed {
            self.job.reseed(seed, &self.dataset, &split(&self.dataset, self.family, seed)?)?;
        }
        Ok(())
    }
}

/// Whether the data set gives each cell's seed the splits that the cell was made from.
fn has_the_rows_of(cells: &[Cell], dataset: &Dataset, family: &Family) -> Result<bool> {
    let seeds = BTreeSet::from_iter(cells.iter().map(|cell| cell.settings.seed.0));
    let hash =
        |seed| Ok((seed, data_record(dataset, &split(dataset, family, Seed(seed))?)?.sha256));
    let now: BTreeMap<u64, String> = seeds.into_par_iter().map(hash).collect::<Result<_>>()?;
    let rows = dataset.sha256()?;
    Ok(cells.iter().all(|cell| {
        cell.data.sha256 == now[&cell.settings.seed.0]
            && cell.inputs.iter().all(|inputs| inputs.rows_sha256 == rows)
    }))
}

fn split(dataset: &Dataset, family: &Family, seed: Seed) -> Result<Splits> {
    let splits = family.experiment.split(dataset, seed);
    splits.with_context(|| format!("cannot split {} for seed {}", dataset.name, seed.0))
}

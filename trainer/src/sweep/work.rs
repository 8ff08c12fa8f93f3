//! What is left to do of one family, with its data and checkpoint loaded and checked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use records::Seed;
use records::cell::Cell;
use records::defence::Defence;

use super::family::{Family, PlannedCell};
use super::folder::Folder;
use crate::data::{self, Dataset, Splits};
use crate::pipeline::{Job, data_record, load_checkpoint};
use crate::progress;

/// A cell that the folder lacks, or holds without some of its defences.
pub struct Pending<'a> {
    pub planned: &'a PlannedCell,
    pub held: Option<Cell>,
}

impl Pending<'_> {
    /// Those that it lacks, or has from fewer texts than the plan asks for.
    pub fn defences(&self) -> impl Iterator<Item = (Defence, usize)> {
        self.planned.defences.iter().copied().filter(|&(defence, most)| {
            self.held.as_ref().is_none_or(|cell| {
                let held = cell.defences.iter().find(|figures| figures.defence == defence);
                held.is_none_or(|figures| figures.clean_texts < most.min(cell.data.test_rows))
            })
        })
    }

    pub fn is_due(&self) -> bool {
        self.held.is_none() || self.defences().next().is_some()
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
        let (setup, source) = (&family.setup, family.source.as_deref());
        let held = folder.all_of(&setup.name())?;
        // A download never changes, but a file may have, and its cells would then be stale.
        let has_own_data = source != setup.data.as_deref().filter(|name| data::is_named(name));
        let has_own_model = family.model.as_ref().is_some_and(|model| Path::new(model).is_dir());
        if pending.is_empty() && (held.is_empty() || !(has_own_data || has_own_model)) {
            return Ok(None);
        }
        let refusal = |inputs: String| {
            let folder = folder.0.display();
            format!("{folder} holds cells that were made from {inputs}: choose another --out")
        };
        let dataset = data::load(source, &setup.own.read)?;
        ensure!(
            has_the_rows_of(&held, &dataset, family)?,
            refusal(format!("other rows of {}", dataset.name))
        );
        if pending.is_empty() && !has_own_model {
            return Ok(None);
        }

        let seed = pending.first().map_or(Seed(0), |first| first.planned.settings.seed);
        let (mut settings, target) =
            (setup.settings(seed), dataset.target(setup.own.target.as_deref())?);
        let pretrained =
            load_checkpoint(&mut settings, family.model.as_deref(), setup.own.max_tokens)?;
        let mut inputs = held.iter().flat_map(|cell| &cell.inputs);
        ensure!(
            inputs.all(|inputs| inputs.checkpoint_sha256 == pretrained.sha256),
            refusal(format!("other weights of {}", settings.model))
        );
        if pending.is_empty() {
            return Ok(None);
        }

        let splits = split(&dataset, family, seed)?;
        dataset.notices.iter().chain(&splits.notices).for_each(progress::say);
        let job = Job::new(&dataset, &splits, target, vec![], settings, pretrained)?;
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
    let splits = dataset.split(family.setup.own.rows, &mut seed.rng("split"));
    splits.with_context(|| format!("cannot split {} for seed {}", dataset.name, seed.0))
}

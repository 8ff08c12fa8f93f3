//! What is left to do of one family, with its data and checkpoint loaded and checked.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use shared::Seed;
use shared::defence::Defence;
use shared::format::cell::Cell;

use super::family::{Family, Wanted};
use super::folder::Folder;
use crate::data::{self, Dataset, Splits};
use crate::pipeline::{Job, data_record, load_checkpoint};
use crate::progress;

/// A cell that the folder lacks, or holds without some of its defences.
pub struct Pending<'a> {
    pub wanted: &'a Wanted,
    pub held: Option<Cell>,
}

impl Pending<'_> {
    pub fn defences(&self) -> impl Iterator<Item = (Defence, Option<usize>)> {
        let held = || self.held.iter().flat_map(|cell| &cell.defences);
        let wanted = self.wanted.defences.iter().copied();
        wanted.filter(move |(defence, _)| held().all(|figures| figures.defence != *defence))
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
    /// `None` if nothing is pending. `finished` is all of the family's cells that the folder holds.
    pub fn load(
        family: &'a Family,
        pending: Vec<Pending<'a>>,
        finished: &[Cell],
        folder: &Folder,
    ) -> Result<Option<Self>> {
        let (setup, source) = (&family.setup, family.source.as_deref());
        // A download never changes, but a file may have, and its cells would then be stale.
        if pending.is_empty()
            && (finished.is_empty()
                || source == setup.data.as_deref().filter(|name| data::is_named(name)))
        {
            return Ok(None);
        }
        let dataset = data::load(source, &setup.own.read)?;
        let mut held = BTreeMap::<u64, Vec<&Cell>>::new();
        finished.iter().for_each(|cell| held.entry(cell.settings.seed.0).or_default().push(cell));
        held.par_iter().try_for_each(|(&seed, cells)| {
            let now = data_record(&dataset, &split(&dataset, family, Seed(seed))?)?.sha256;
            ensure!(
                cells.iter().all(|cell| cell.data.sha256 == now),
                "{} holds cells that were made from other rows of {}: choose another --out",
                folder.0.display(),
                dataset.name
            );
            Ok(())
        })?;
        let Some(first) = pending.first() else { return Ok(None) };

        let mut settings = setup.settings(first.wanted.settings.seed);
        let (target, splits) =
            (dataset.target(setup.own.target.as_deref())?, split(&dataset, family, settings.seed)?);
        dataset.notices.iter().chain(&splits.notices).for_each(progress::say);
        let pretrained =
            load_checkpoint(&mut settings, family.model.as_deref(), setup.own.max_tokens)?;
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

fn split(dataset: &Dataset, family: &Family, seed: Seed) -> Result<Splits> {
    let splits = dataset.split(family.setup.own.rows, &mut seed.rng("split"));
    splits.with_context(|| format!("cannot split {} for seed {}", dataset.name, seed.0))
}

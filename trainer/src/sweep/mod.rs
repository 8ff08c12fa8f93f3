//! Sweeps: many poisoned models from a plan, each measured and kept as one small file, a cell.

mod estimate;
mod family;
mod folder;
mod group;
mod keys;
mod plan;
mod shard;
mod tally;
mod work;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::HumanDuration;
use shared::compute::Trainable;
use shared::defence::Defence;
use shared::format::cell::FAILED;

use family::Family;
use folder::Folder;
use group::Group;
pub use plan::{LocalCopy, read_plans};
pub use shard::Shard;
use tally::{Counts, Tally};
use work::{Pending, Work};

use crate::defend::language_model;
use crate::pipeline::Jobs;
use crate::progress::say;

pub struct Sweep {
    pub out: PathBuf,
    pub shard: Shard,
    pub jobs: Jobs,
    pub dry_run: bool,
    /// Its name.
    pub device: String,
}

impl Sweep {
    pub fn run<B: Trainable>(&self, families: &[Family], device: &B::Device) -> Result<()> {
        let (folder, start) = (&Folder(&self.out), Instant::now());
        folder.check()?;
        let all = self.survey(families, folder)?;
        let defences = || all.iter().flat_map(|work| &work.pending).flat_map(Pending::defences);
        if defences().any(|(defence, _)| defence == Defence::Onion)
            && let Err(cause) = language_model::folder()
        {
            // A dry run is for getting all that is needed. A real one can still do its other work.
            ensure!(!self.dry_run, cause);
        }
        if !all.is_empty() {
            let seconds = all.iter().map(|work| estimate::seconds::<B>(work, device));
            let time =
                HumanDuration(Duration::from_secs_f64(seconds.sum::<Result<f64>>()?.max(1.0)));
            say(format!("Estimated time on {}: {time}, or less with several jobs.", self.device));
        }
        if self.dry_run {
            return Ok(());
        }

        let tally = &Tally::new(folder, all.iter().map(|work| work.pending.len()).sum());
        for mut work in all {
            let pending = std::mem::take(&mut work.pending);
            for cells in pending.chunk_by(|a, b| a.wanted.settings.seed == b.wanted.settings.seed) {
                if let Err(cause) = work.turn_to(cells[0].wanted.settings.seed) {
                    tally.failed(cells, &cause)?;
                    continue;
                }
                let (job, at_once) = (&work.job, self.jobs.at_once::<B>(&work.job));
                let folder = &folder.stages(&work.family.setup.name(), job)?;
                let stacked = self.jobs.stacked::<B>(job);
                Group { job, folder, device: &self.device, at_once, stacked, tally }
                    .run::<B>(cells, device)?;
            }
        }
        let Counts { finished, failed } = tally.counts();
        let (out, time) = (self.out.display(), HumanDuration(start.elapsed()));
        say(format!("Computed {} in {time}.", counted(finished, "cell")));
        ensure!(
            failed == 0,
            "{} failed, each with its cause in a {FAILED} file under {out}; the same command tries again",
            counted(failed, "cell")
        );
        say(format!("Next: backdoor-lab report {out}"));
        Ok(())
    }

    /// Says how large the sweep is, and loads what this shard's pending cells need.
    fn survey<'a>(&self, families: &'a [Family], folder: &Folder) -> Result<Vec<Work<'a>>> {
        let (mut surveyed, mut own) = (Vec::new(), 0);
        for (number, family) in families.iter().enumerate() {
            let mut pending = Vec::new();
            for wanted in self.shard.part_of(number, &family.cells) {
                own += 1;
                let cell = Pending { wanted, held: folder.finished(wanted)? };
                pending.extend(Some(cell).filter(Pending::is_due));
            }
            surveyed.push((family, pending));
        }

        let due = || {
            surveyed.iter().enumerate().flat_map(|(n, s)| s.1.iter().map(move |c| (n, c.wanted)))
        };
        let seeds = BTreeSet::from_iter(due().map(|(family, cell)| (family, cell.settings.seed.0)));
        let locators = BTreeSet::from_iter(
            due().filter_map(|(family, c)| Some((family, c.settings.seed.0, c.locator.as_ref()?))),
        );
        say(format!(
            "{}{}: {} done, {} to do, on {} and {}.",
            counted(families.iter().map(|family| family.cells.len()).sum(), "cell"),
            if self.shard.is_whole() { String::new() } else { format!(", {own} in this shard") },
            own - due().count(),
            due().count(),
            counted(seeds.len(), "clean model"),
            counted(locators.len(), "Locator"),
        ));
        let loaded = surveyed.into_iter().map(|(family, pending)| {
            Work::load(family, pending, folder).with_context(|| family.setup.name())
        });
        loaded.filter_map(Result::transpose).collect()
    }
}

fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

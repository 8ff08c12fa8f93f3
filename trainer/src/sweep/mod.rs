//! Sweeps: many poisoned models from a plan, each measured and kept as one small file, a cell.

mod family;
mod folder;
mod grid;
mod group;
mod keys;
mod plan;
mod shard;
mod source;
mod tally;
mod work;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use engine::compute::Trainable;
pub use family::Family;
use folder::Folder;
use group::Group;
pub use plan::{LocalCopy, read_experiment, read_plans};
use records::defence::Defence;
pub use shard::Shard;
pub use tally::Counts;
use tally::Tally;
use work::{Pending, Work};

use crate::defend::language_model;
use crate::device::{Device, on_device};
use crate::pipeline::{Jobs, PlannedAttack, estimated_seconds};
use crate::progress::say;

pub struct Sweep {
    pub out: PathBuf,
    pub shard: Shard,
    pub jobs: Jobs,
    /// Whether each cell gets a run folder, under `models/`.
    pub keeps_models: bool,
}

/// A sweep that knows what is left to do, and has loaded the data and checkpoints for it.
pub struct Prepared<'a> {
    sweep: &'a Sweep,
    work: Vec<Work<'a>>,
}

impl Prepared<'_> {
    /// Gets what only a defence needs, for working offline. Without it, a sweep still does the rest.
    pub fn fetch(&self) -> Result<()> {
        let mut defences =
            self.work.iter().flat_map(|work| &work.pending).flat_map(Pending::defences);
        if defences.any(|(defence, _)| defence == Defence::Onion) {
            language_model::folder()?;
        }
        Ok(())
    }

    /// With the models trained one at a time. `None` if nothing is left to do.
    pub fn estimate(&self, device: &Device) -> Result<Option<Duration>> {
        let seconds = self.work.iter().map(|work| {
            let planned = work.pending.iter().map(|cell| PlannedAttack {
                attack: cell.planned.attack,
                settings: &cell.planned.settings,
                defences: cell.defences().count(),
            });
            on_device!(device, |B, handle| estimated_seconds::<B>(&work.job, planned, &handle))
        });
        let time = Duration::from_secs_f64(seconds.sum::<Result<f64>>()?.max(1.0));
        Ok((!self.work.is_empty()).then_some(time))
    }

    /// A cell that fails leaves its cause in a file, and the others go on.
    pub fn run(self, device: &Device) -> Result<Counts> {
        on_device!(device, |B, handle| self.run_on::<B>(&handle, &device.to_string()))
    }

    fn run_on<B: Trainable>(self, device: &B::Device, name: &str) -> Result<Counts> {
        let Self { sweep: Sweep { out, jobs, keeps_models, .. }, work: all } = self;
        let folder = &Folder(out);
        let tally = &Tally::new(folder, all.iter().map(|work| work.pending.len()).sum());
        for mut work in all {
            let pending = std::mem::take(&mut work.pending);
            for cells in pending.chunk_by(|a, b| a.planned.settings.seed == b.planned.settings.seed)
            {
                if let Err(cause) = work.turn_to(cells[0].planned.settings.seed) {
                    tally.failed(cells, &cause)?;
                    continue;
                }
                let (job, at_once) = (&work.job, jobs.at_once::<B>(&work.job));
                let (sweep, folder) = (folder, &folder.stages(&work.family.setup.name(), job)?);
                let (stacked, keeps_models) = (jobs.stacked::<B>(job), *keeps_models);
                Group { job, folder, sweep, keeps_models, device: name, at_once, stacked, tally }
                    .run::<B>(cells, device)?;
            }
        }
        Ok(tally.counts())
    }
}

impl Sweep {
    /// Says how large the sweep is, and loads what this shard's pending cells need.
    pub fn prepare<'a>(&'a self, families: &'a [Family]) -> Result<Prepared<'a>> {
        let folder = &Folder(&self.out);
        folder.check()?;
        let (mut surveyed, mut own) = (Vec::new(), 0);
        for (number, family) in families.iter().enumerate() {
            let mut pending = Vec::new();
            for planned in self.shard.part_of(number, &family.cells) {
                own += 1;
                let lacks_model = self.keeps_models && !folder.has_model(planned);
                let cell = Pending { planned, held: folder.finished(planned)?, lacks_model };
                pending.extend(Some(cell).filter(Pending::is_due));
            }
            surveyed.push((family, pending));
        }

        let due = || {
            surveyed.iter().enumerate().flat_map(|(n, s)| s.1.iter().map(move |c| (n, c.planned)))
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
        let programs = due().flat_map(|(_, cell)| &cell.programs);
        for command in BTreeSet::from_iter(programs.map(|program| &program.command)) {
            say(format!("The plan runs a program, with your rights: {}", command.escape_debug()));
        }
        let loaded = surveyed.into_iter().map(|(family, pending)| {
            Work::load(family, pending, folder).with_context(|| family.setup.name())
        });
        Ok(Prepared {
            sweep: self,
            work: loaded.filter_map(Result::transpose).collect::<Result<_>>()?,
        })
    }
}

/// Such as "1 cell" or "3 cells".
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

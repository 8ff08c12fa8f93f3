//! Makes a run folder of a store that holds poisoned models: its cells, its record and its manifest.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use engine::compute::Trainable;
use records::attack::{Attack, Chooser};
use records::cell::{CELLS, Cell, SplitFigures};
use records::manifest::{
    BASE, CLEAN, FORMAT, FileRecord, LOCATOR, LOCATOR_WORDS, MANIFEST, Manifest, PoisonedModel,
    SYNONYMS, TOKENIZER,
};
use records::results::{Figures, Results};
use records::settings::{LocatorKind, Settings};
use records::table::Split;
use records::trigger::Trigger;

use super::job::{Job, Plan};
use super::reopen;
use super::run_folder::RunFolder;
use super::store::Store;
use super::trial::Trial;
use crate::files;

/// The plan that makes a run again.
pub const RECORD: &str = "plan.toml";
const RECORD_HEADING: &str = "# `backdoor-lab train --plan RUN --out NEW` makes this run again.\n\
    # Paths start from this folder.\n";
const NOTICE: &str = "Made by Backdoor Lab for teaching and research. Every model under \"poisoned\" \
    with a poison rate above 0 has a backdoor, planted on purpose: do not use it to classify anything that matters.";

impl<B: Trainable> Trial<'_, B> {
    /// A run folder for one of a sweep's attacks, with the clean model and any Locator in it.
    pub fn own_run(&self, attack: Attack, out: &Path) -> Result<RunFolder> {
        let plan =
            Plan { settings: self.settings().clone(), ..self.stages.job.planning(&[attack]) };
        let folder = RunFolder::open(out, &plan)?;
        let of_locator = self.located.iter().flat_map(|located| {
            self.locator_files().into_iter().map(|name| (name, located.folder.join(name)))
        });
        for (name, shared) in of_locator.chain([(CLEAN, self.stages.store.path(CLEAN))]) {
            let own = out.join(name);
            // A link takes no room, where the file system has them.
            let bring = || {
                std::fs::hard_link(&shared, &own)
                    .or_else(|_| std::fs::copy(&shared, &own).map(drop))
            };
            if !own.exists() {
                bring().with_context(|| format!("cannot write {}", own.display()))?;
            }
        }
        Ok(folder)
    }

    /// The manifest comes last, so a folder that has one is whole.
    pub fn finish(&self, cells: &[Cell]) -> Result<Manifest> {
        let (job, store) = (self.stages.job, self.store);
        let Plan { labels, target, data, .. } = job.plan.clone();
        let attacks = Vec::from_iter(cells.iter().map(Cell::attack));
        let poisoned = Vec::from_iter(
            attacks.iter().map(|&attack| PoisonedModel::new(attack, &labels[target])),
        );
        for (model, cell) in poisoned.iter().zip(cells) {
            let path = cell_path(store, model);
            // The model is the same one, so what `defend` has measured of it still holds.
            let held = files::read(&path).ok().and_then(|json| Cell::parse(&json).ok());
            let defences = held.map(|held| held.defences).unwrap_or_default();
            write_cell(&path, &Cell { defences, ..job.with_plan(cell.clone(), &path)? })?;
        }
        let record =
            job.plan_keys(self.settings(), &attacks, self.located.is_some(), &store.path("."))?;
        files::write_whole(
            &store.path(RECORD),
            (RECORD_HEADING.to_owned() + &toml::to_string(&record)?).as_bytes(),
        )?;
        reopen::keep_inputs(job, store)?;

        let has_synonyms = attacks.iter().any(|attack| attack.trigger == Trigger::SYNONYM);
        let synonyms = job.supplied.table(Trigger::SYNONYM).filter(|_| has_synonyms);
        let synonyms = synonyms.map(serde_json::to_vec).transpose()?;
        let mut names = [vec![CLEAN], self.locator_files()].concat();
        for (name, bytes) in [
            (TOKENIZER, Some(&job.tokenizer_json)),
            (BASE, job.quantized_base.as_ref()),
            (SYNONYMS, synonyms.as_ref()),
        ] {
            if let Some(bytes) = bytes {
                files::write_whole(&store.path(name), bytes)?;
                names.push(name);
            }
        }
        let names = names.into_iter().chain(poisoned.iter().map(|model| model.file.as_str()));
        let files =
            names.map(|name| Ok((name.into(), FileRecord::of(&files::read(&store.path(name))?))));
        let manifest = Manifest {
            format: FORMAT,
            notice: NOTICE.into(),
            files: files.collect::<Result<_>>()?,
            labels,
            target,
            poisoned,
            data,
            settings: self.settings().clone(),
            encoder: job.config,
            results: self.results(cells),
            site: None,
        };
        files::write_json(&store.path("results.json"), &manifest.results)?;
        files::write_json(&store.path(MANIFEST), &manifest)?;
        Ok(manifest)
    }

    fn settings(&self) -> &Settings {
        self.located.map_or(&self.stages.job.plan.settings, |located| &located.settings)
    }

    fn locator_files(&self) -> Vec<&'static str> {
        match self.located.map(|located| located.settings.locator_kind) {
            None => vec![],
            Some(LocatorKind::Pretrained) => vec![LOCATOR],
            Some(LocatorKind::Paper) => vec![LOCATOR, LOCATOR_WORDS],
        }
    }

    fn results(&self, cells: &[Cell]) -> Results {
        let figures = |split: Split, of: fn(&Cell) -> &SplitFigures| Figures {
            clean_accuracy: self.clean.accuracy[split],
            locator: self.located.map(|located| located.figures[split].clone()),
            attacks: cells.iter().map(|cell| of(cell).attack.clone()).collect(),
        };
        Results {
            test: figures(Split::Test, |cell| &cell.test),
            validation: figures(Split::Validation, |cell| &cell.validation),
            device: self.device.into(),
            seconds: self.store.seconds(),
        }
    }
}

impl Job {
    /// The cell with the plan that makes it again, for keeping at `path`.
    pub fn with_plan(&self, cell: Cell, path: &Path) -> Result<Cell> {
        let (attack, folder) = (cell.attack(), path.parent().unwrap_or(path));
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let plan = self.plan_keys(
            &cell.settings,
            &[attack],
            attack.positions == Chooser::Locator,
            folder,
        )?;
        Ok(Cell { plan: Some(plan), ..cell })
    }
}

pub(super) fn cell_path(store: &Store, model: &PoisonedModel) -> PathBuf {
    store.path(CELLS).join(&model.file).with_extension("json")
}

/// On one line, since hundreds are kept in git.
pub fn write_cell(path: &Path, cell: &Cell) -> Result<()> {
    files::write_whole(path, (serde_json::to_string(cell)? + "\n").as_bytes())
}

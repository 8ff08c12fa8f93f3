//! A sweep's folder: its finished cells, its failed ones, and a place for the shared stages.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use records::cell::{CELLS, Cell, FAILED};
use records::manifest::{MANIFEST, MAX_TEXT_FILE_BYTES};
use records::settings::Settings;

use super::family::PlannedCell;
use crate::files;
use crate::model_folder::{KEPT_MODELS, holds_run};
use crate::pipeline::{self, Job};

const STAGES: &str = "stages";
const IGNORE: &str = "# A sweep's shared stages: large, and made again when they are needed.\n*\n";
const IGNORE_MODELS: &str =
    "# A model that a sweep has kept: large, poisoned, and with its data's rows.\n*\n";

pub struct Folder<'a>(pub &'a Path);

impl Folder<'_> {
    fn path(&self, cell: &PlannedCell, ending: &str) -> PathBuf {
        self.0.join(CELLS).join(format!("{}{ending}", cell.name))
    }

    /// Refuses a run's folder, whose `cells/` and `stages/` are its own.
    pub fn check(&self) -> Result<()> {
        let shown = self.0.display();
        ensure!(!holds_run(self.0), "{shown} holds a run: choose another --out");
        ensure!(self.0.is_dir() || !self.0.exists(), "{shown} is not a folder");
        Ok(())
    }

    /// The cell as the folder holds it. One that was made in another way is never replaced.
    pub fn finished(&self, planned: &PlannedCell) -> Result<Option<Cell>> {
        let path = self.path(planned, ".json");
        if !path.exists() {
            return Ok(None);
        }
        let cell = read_cell(&path)?;
        let Settings { model, max_tokens, .. } = cell.settings.clone();
        ensure!(
            (cell.attack() == planned.attack || planned.is_imported())
                && cell.settings == Settings { model, max_tokens, ..planned.settings.clone() },
            "{} was made with other settings than the plan's: delete it, or choose another --out",
            path.display()
        );
        Ok(Some(cell))
    }

    /// Every cell of a family, whichever plan asked for it.
    pub fn all_of(&self, family: &str) -> Result<Vec<Cell>> {
        let inside = |folder: &Path| -> std::io::Result<Vec<PathBuf>> {
            let entries = folder.is_dir().then(|| folder.read_dir()).transpose()?;
            entries.into_iter().flatten().map(|entry| Ok(entry?.path())).collect()
        };
        let mut cells = Vec::new();
        for seed in inside(&self.0.join(CELLS).join(family))? {
            for path in inside(&seed)? {
                // A file that is still being written, or one of macOS's, begins with a dot.
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                if name.ends_with(".json") && !name.starts_with('.') {
                    cells.push(read_cell(&path)?);
                }
            }
        }
        Ok(cells)
    }

    /// The cell with its plan.
    pub fn recorded(&self, planned: &PlannedCell, job: &Job, cell: Cell) -> Result<Cell> {
        job.with_plan(cell, &self.path(planned, ".json"))
    }

    /// The run folder of a cell whose model is kept.
    pub fn run_of(&self, planned: &PlannedCell) -> PathBuf {
        self.0.join(KEPT_MODELS).join(&planned.name)
    }

    pub fn has_model(&self, planned: &PlannedCell) -> bool {
        self.run_of(planned).join(MANIFEST).is_file()
    }

    pub fn hide_from_git(&self, planned: &PlannedCell) -> Result<()> {
        files::write_whole(&self.run_of(planned).join(".gitignore"), IGNORE_MODELS.as_bytes())
    }

    pub fn keep(&self, planned: &PlannedCell, cell: &Cell) -> Result<()> {
        pipeline::write_cell(&self.path(planned, ".json"), cell)?;
        std::fs::remove_file(self.path(planned, FAILED)).ok();
        Ok(())
    }

    pub fn keep_failure(&self, planned: &PlannedCell, cause: &str) -> Result<()> {
        files::write_whole(&self.path(planned, FAILED), format!("{cause}\n").as_bytes())
    }

    /// Where a clean model and all that follows from it are kept. Its name has a hash of all that
    /// decides them, so that no stage outlives a change of the data or the checkpoint.
    pub fn stages(&self, family: &str, job: &Job) -> Result<PathBuf> {
        let hash = records::sha256_of_json(&(env!("CARGO_PKG_VERSION"), &job.plan))?;
        let name = format!("{family}-seed-{}-{}", job.plan.settings.seed.0, &hash[..12]);
        let folder = self.0.join(STAGES).join(name);
        // In our own folder, since `stages/` may hold other people's files too.
        files::write_whole(&folder.join(".gitignore"), IGNORE.as_bytes())?;
        Ok(folder)
    }
}

fn read_cell(path: &Path) -> Result<Cell> {
    Cell::parse(&files::read_at_most(path, MAX_TEXT_FILE_BYTES)?)
        .with_context(|| format!("cannot use {} (delete it to compute it again)", path.display()))
}

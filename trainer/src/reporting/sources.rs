//! Finds the cells to report on: a run's, or those of every sweep and run under a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use records::cell::{CELLS, Cell, FAILED};
use records::manifest::{MANIFEST, MAX_TEXT_FILE_BYTES, Manifest};
use report::Failure;

use crate::files;
use crate::model_folder::{KEPT_MODELS, ModelFolder, SITE_MODELS, holds_run};

/// A sweep's working files, of which there are many.
const STAGES: &str = "stages";

#[derive(Default)]
pub struct Sources {
    pub cells: Vec<Cell>,
    pub failures: Vec<Failure>,
    /// If the folder is one run, or a site with one.
    pub run: Option<Manifest>,
}

impl Sources {
    pub fn find(folder: &Path) -> Result<Self> {
        let holds = |name: &str| folder.join(name).join(MANIFEST).is_file();
        if !folder.is_dir() || holds("") || holds(SITE_MODELS) || holds_run(folder) {
            return Self::of_run(folder);
        }
        // A sweep keeps its cells by data set and seed, and either of those folders may be given.
        let whole = folder.canonicalize()?;
        let is_in_cells = !folder.join(CELLS).is_dir()
            && whole.ancestors().take(3).any(|above| above.ends_with(CELLS));
        let mut sources = Self::default();
        sources.walk(folder, Path::new(""), is_in_cells)?;
        Ok(sources)
    }

    /// The manifest says which models a run has. Their cell files, if it has them, say more of each.
    fn of_run(folder: &Path) -> Result<Self> {
        let manifest = ModelFolder::open(Some(folder))?.manifest;
        let mut files = Self::default();
        if folder.join(CELLS).is_dir() {
            files.walk(folder, Path::new(CELLS), true)?;
        }
        let fuller = |listed: Cell| {
            let is_same = |cell: &&Cell| (&cell.test, &cell.data) == (&listed.test, &listed.data);
            files.cells.iter().find(is_same).cloned().unwrap_or(listed)
        };
        let cells = Cell::of_manifest(&manifest).into_iter().map(fuller).collect();
        Ok(Self { cells, failures: vec![], run: Some(manifest) })
    }

    /// A model that a sweep has kept is one of its cells, with whatever `defend` has measured since.
    fn add(&mut self, cell: Cell, is_kept: bool) {
        let is_same =
            |held: &&mut Cell| is_kept && (&held.test, &held.data) == (&cell.test, &cell.data);
        match self.cells.iter_mut().find(is_same) {
            Some(held) => held.defences.extend(cell.defences),
            None => self.cells.push(cell),
        }
    }

    fn walk(&mut self, root: &Path, inside: &Path, is_in_cells: bool) -> Result<()> {
        for (name, is_folder) in entries(&root.join(inside))? {
            let (inside, name) = (inside.join(&name), name.to_string_lossy());
            let path = root.join(&inside);
            let read = || files::read_at_most(&path, MAX_TEXT_FILE_BYTES);
            if name.starts_with('.') || name == STAGES {
                continue;
            } else if is_folder && holds_run(&path) {
                // One that is still training has nothing to report yet.
                if path.join(MANIFEST).is_file() {
                    let is_kept = inside.iter().any(|part| part == KEPT_MODELS);
                    Self::of_run(&path)?.cells.into_iter().for_each(|cell| self.add(cell, is_kept));
                }
            } else if is_folder {
                self.walk(root, &inside, is_in_cells || name == CELLS)?;
            } else if is_in_cells && name.ends_with(".json") {
                let cell = Cell::parse(&read()?);
                self.cells.push(cell.with_context(|| format!("cannot read {}", path.display()))?);
            } else if is_in_cells && name.ends_with(FAILED) {
                let name = inside.to_string_lossy().trim_end_matches(FAILED).into();
                self.failures
                    .push(Failure { name, cause: String::from_utf8_lossy(&read()?).into() });
            }
        }
        Ok(())
    }
}

/// Each name in a folder, in order, and whether it is a folder. A link to one is not, since it may
/// lead in a circle.
fn entries(folder: &Path) -> Result<Vec<(PathBuf, bool)>> {
    let entry = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry?;
        Ok((entry.file_name().into(), entry.file_type()?.is_dir()))
    };
    let entries = folder.read_dir().and_then(|all| all.map(entry).collect::<std::io::Result<_>>());
    let mut entries: Vec<_> =
        entries.with_context(|| format!("cannot read {}", folder.display()))?;
    entries.sort();
    Ok(entries)
}

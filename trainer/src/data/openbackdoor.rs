//! Finds the files of a set that OpenBackdoor's poisoners saved, or that `export` wrote for it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use records::table::{Split, labels};

const TRAINING: &str = "train-poison.csv";
/// OpenBackdoor keeps the set that it trains on in a folder such as `dirty/0.1`, under the others.
const MIXED_DEPTH: usize = 2;

pub struct Layout {
    /// Honest and poisoned rows, told apart by the last column.
    training: PathBuf,
    /// The folder of all the other files.
    pub base: PathBuf,
}

impl Layout {
    /// `None` if the folder holds no such set.
    pub fn find(folder: &Path) -> Result<Option<Self>> {
        let is_set = folder.join(TRAINING).is_file();
        let below = holding_training(folder, if is_set { MIXED_DEPTH } else { 1 });
        let base = match &below[..] {
            [] if !is_set => return Ok(None),
            [only] if !is_set => return Self::find(only),
            [mixed] => {
                return Ok(Some(Self { training: mixed.join(TRAINING), base: folder.into() }));
            }
            [] if folder.join("test-clean.csv").is_file() => folder.into(),
            [] => folder.join("../.."),
            several => {
                let names = several.iter().map(|set| set.display().to_string());
                bail!(
                    "it holds several poisoned sets; give one of {}",
                    labels::list(&Vec::from_iter(names))
                )
            }
        };
        ensure!(
            base.join("test-clean.csv").is_file(),
            "{} has {TRAINING}, but no test-clean.csv there or two folders up",
            folder.display()
        );
        Ok(Some(Self { training: folder.join(TRAINING), base }))
    }

    /// The files that a victim would train and measure on.
    pub fn splits(&self) -> Vec<(Split, PathBuf)> {
        let held_out = [(Split::Validation, "dev-clean.csv"), (Split::Test, "test-clean.csv")];
        let held_out =
            held_out.into_iter().filter_map(|(split, name)| Some((split, self.file(name)?)));
        [(Split::Train, self.training.clone())].into_iter().chain(held_out).collect()
    }

    /// The triggered texts of the validation split, and of the test split.
    pub fn triggered(&self) -> [Option<PathBuf>; 2] {
        ["dev-poison.csv", "test-poison.csv"].map(|name| self.file(name))
    }

    fn file(&self, name: &str) -> Option<PathBuf> {
        Some(self.base.join(name)).filter(|path| path.is_file())
    }
}

/// The folders so many levels down that hold a training file, in order.
fn holding_training(folder: &Path, depth: usize) -> Vec<PathBuf> {
    if depth == 0 {
        return Vec::from_iter(folder.join(TRAINING).is_file().then(|| folder.into()));
    }
    let inside = folder.read_dir().into_iter().flatten().flatten();
    let mut found =
        Vec::from_iter(inside.flat_map(|entry| holding_training(&entry.path(), depth - 1)));
    found.sort();
    found
}

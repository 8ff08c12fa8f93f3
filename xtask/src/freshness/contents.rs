//! Tells files apart by what they hold.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

/// A hash of each file, by its path.
pub fn hashes(sh: &Shell, files: Vec<PathBuf>) -> Result<BTreeMap<PathBuf, String>> {
    let paths = String::from_iter(files.iter().map(|file| format!("{}\n", file.display())));
    let hashes = cmd!(sh, "git hash-object --no-filters --stdin-paths").stdin(paths).read()?;
    ensure!(hashes.lines().count() == files.len(), "git did not hash every file");
    Ok(files.into_iter().zip(hashes.lines().map(String::from)).collect())
}

/// Every file under `folder`, but for those under `left_out`. A folder that is absent has none.
pub fn files_under(folder: &Path, left_out: Option<&Path>) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if folder.is_dir() && Some(folder) != left_out {
        for entry in folder.read_dir()? {
            let entry = entry?;
            match entry.file_type()?.is_dir() {
                true => files.extend(files_under(&entry.path(), left_out)?),
                false => files.push(entry.path()),
            }
        }
    }
    Ok(files)
}

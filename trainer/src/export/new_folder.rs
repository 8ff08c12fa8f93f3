//! A folder of output that appears whole or not at all, and overwrites nothing.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::files;

pub struct NewFolder {
    /// As the user gave it.
    out: PathBuf,
    /// A folder that exists stays: a shell may be in it.
    exists: bool,
    partial: TempDir,
}

impl NewFolder {
    /// Takes a folder that is empty or not there yet. Dropped unfinished, it leaves nothing.
    pub fn begin(out: &Path) -> Result<Self> {
        let exists = out.exists();
        let is_free = !exists || out.read_dir().is_ok_and(|mut held| held.next().is_none());
        ensure!(is_free, "{} already exists: choose a new or empty folder", out.display());
        let partial = || {
            let out = std::path::absolute(out)?;
            let beside = if exists { &out } else { out.parent().unwrap_or(&out) };
            std::fs::create_dir_all(beside)?;
            tempfile::Builder::new().prefix(files::PARTIAL).tempdir_in(beside)
        };
        let partial = partial().with_context(|| format!("cannot write {}", out.display()))?;
        Ok(Self { out: out.into(), exists, partial })
    }

    /// Where to write one of its files.
    pub fn path(&self, name: &str) -> PathBuf {
        self.partial.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        files::write_whole(&self.path(name), bytes.as_ref())
    }

    pub fn finish(self) -> Result<()> {
        let reveal = || {
            if !self.exists {
                return std::fs::rename(self.partial.path(), &self.out);
            }
            for entry in self.partial.path().read_dir()?.collect::<Result<Vec<_>, _>>()? {
                std::fs::rename(entry.path(), self.out.join(entry.file_name()))?;
            }
            Ok(())
        };
        reveal().with_context(|| format!("cannot write {}", self.out.display()))
    }
}

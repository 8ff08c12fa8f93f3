//! A folder of output that appears whole or not at all, and overwrites nothing.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::files;

pub struct NewFolder {
    /// As the user gave it.
    out: PathBuf,
    /// A folder that exists stays: a shell may be in it.
    exists: bool,
    /// Its name follows from `out`, so that the next attempt clears what an interrupted one left.
    partial: PathBuf,
    /// The system releases it when this process ends, however it ends.
    _lock: File,
}

impl NewFolder {
    /// Takes a folder that is empty or not there yet. Dropped unfinished, it leaves nothing.
    pub fn begin(out: &Path) -> Result<Self> {
        let (exists, shown) = (out.exists(), out.display());
        let is_partial =
            |held: fs::DirEntry| held.file_name().to_string_lossy().starts_with(files::PARTIAL);
        let is_free = !exists || out.read_dir().is_ok_and(|held| held.flatten().all(is_partial));
        ensure!(is_free, "{shown} already exists: choose a new or empty folder");
        let begin = || {
            let whole = std::path::absolute(out)?;
            let beside = if exists { &whole } else { whole.parent().unwrap_or(&whole) };
            let name = whole.file_name().filter(|_| !exists).unwrap_or_default().display();
            let partial = beside.join(format!("{}backdoor-lab-{name}", files::PARTIAL));
            fs::create_dir_all(&partial)?;
            let lock = File::open(&partial)?;
            if let Err(TryLockError::WouldBlock) = lock.try_lock() {
                bail!("another process is writing it");
            }
            for left in partial.read_dir()? {
                let left = left?.path();
                if left.is_dir() { fs::remove_dir_all(left) } else { fs::remove_file(left) }?;
            }
            Ok(Self { out: out.into(), exists, partial, _lock: lock })
        };
        begin().with_context(|| format!("cannot write {shown}"))
    }

    /// Where to write one of its files.
    pub fn path(&self, name: &str) -> PathBuf {
        self.partial.join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        files::write_whole(&self.path(name), bytes.as_ref())
    }

    pub fn finish(self) -> Result<()> {
        let reveal = || {
            if !self.exists {
                return fs::rename(&self.partial, &self.out);
            }
            for entry in self.partial.read_dir()?.collect::<Result<Vec<_>, _>>()? {
                fs::rename(entry.path(), self.out.join(entry.file_name()))?;
            }
            Ok(())
        };
        reveal().with_context(|| format!("cannot write {}", self.out.display()))
    }
}

impl Drop for NewFolder {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.partial).ok();
    }
}

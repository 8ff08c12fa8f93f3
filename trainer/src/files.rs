//! Reading files, and writing them whole or not at all.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Begins the name of a file that is still being written.
pub const PARTIAL: &str = ".partial-";

pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_at_most(path, usize::MAX)
}

/// Refuses a larger file before reading any of it, and a pipe or a device, which may never end.
pub fn read_at_most(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        let file = path.metadata()?;
        ensure!(file.is_file(), "it is not a file");
        ensure!(file.len() <= limit as u64, "it has {} bytes, and may have {limit}", file.len());
        Ok(std::fs::read(path)?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Creates the folder if need be. A crash or a full disk leaves the old file, or none.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new(""));
        std::fs::create_dir_all(folder)?;
        // Not `tempfile_in`, whose files only their owner may read: a site is for others to serve.
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut partial = tempfile::Builder::new().prefix(PARTIAL).make_in(folder, create)?;
        partial.as_file_mut().write_all(bytes)?;
        partial.as_file().sync_all()?;
        partial.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    write_whole(path, (serde_json::to_string_pretty(value)? + "\n").as_bytes())
}

pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_slice(&read(path)?).with_context(|| format!("{} is damaged", path.display()))
}

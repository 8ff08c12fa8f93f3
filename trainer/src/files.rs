//! Reading files, and writing them whole or not at all.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

/// Begins the name of a file that is still being written.
pub const PARTIAL: &str = ".partial-";

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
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

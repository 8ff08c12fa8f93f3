//! The files that students hand in, as a course's website packs them: perhaps a folder for each.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use records::table::decode;
use serde::de::DeserializeOwned;

use crate::files;

const FILE_BYTES: usize = 1_000_000;
const FOLDERS_DEEP: usize = 4;

/// Each file under `folder` by its path from there, with what it holds or why that is not known.
pub fn read_all<T: DeserializeOwned>(folder: &Path) -> Result<Vec<(String, Result<T>)>> {
    let mut paths = Vec::new();
    list(folder, FOLDERS_DEEP, &mut paths)?;
    ensure!(!paths.is_empty(), "{} holds no files", folder.display());
    paths.sort();
    let name = |path: &Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    Ok(paths.iter().map(|path| (name(path), read(path))).collect())
}

/// One file, even after an editor has saved it in another encoding.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = decode::text(&files::read_at_most(path, FILE_BYTES)?, None)?.text.into_owned();
    Ok(serde_json::from_str(&text)?)
}

fn list(folder: &Path, depth: usize, paths: &mut Vec<PathBuf>) -> Result<()> {
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        match entry.path() {
            // What macOS adds to a folder or an archive.
            _ if name.starts_with('.') || name == "__MACOSX" => {}
            path if path.is_dir() && depth > 0 => list(&path, depth - 1, paths)?,
            path => paths.push(path),
        }
    }
    Ok(())
}

//! Reads one file of labelled rows, choosing the reader by the file's ending.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use records::table;
use records::table::{ReadOptions, Reading};

use super::parquet;
use crate::progress;

const MOST_BYTES: u64 = 2 << 30;
/// A file of this size takes seconds to read.
const LARGE_BYTES: u64 = 50_000_000;

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn ending(path: &Path) -> String {
    table::ending(&name(path))
}

pub fn is_table(path: &Path) -> bool {
    table::is_table(&name(path))
}

/// Unpacked, if it is gzipped.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    ensure!(file.metadata()?.len() <= MOST_BYTES, "it is over the limit of 2 GiB");
    table::unpacked(&name(path), file, MOST_BYTES)
}

pub fn read(path: &Path, options: &ReadOptions) -> Result<Reading> {
    let name = name(path);
    if let Some(size) =
        path.metadata().map(|file| file.len()).ok().filter(|&size| size > LARGE_BYTES)
    {
        progress::say(format!("Reading {name}, {} MB.", size / 1_000_000));
    }
    let read = || match ending(path).as_str() {
        "parquet" => parquet::table(bytes(path)?)?.into_reading(&name, options),
        "neg" | "pos" => bail!("it holds one class only; give the folder that holds every class"),
        _ => table::labelled(&name, &bytes(path)?, options),
    };
    read()
        .map(|reading| reading.of_file(path))
        .with_context(|| format!("cannot read {}", path.display()))
}

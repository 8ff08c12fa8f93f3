//! Reads texts that need no labels.

use std::path::Path;

use anyhow::{Context, Result};
use records::table::{self, ReadOptions, Reading};

use super::{file, how_read, is_named, load, parquet};

pub struct Texts {
    /// Each with its row, counted from 0 in the order of the file.
    pub rows: Vec<(usize, String)>,
    /// Who made them; show it beside any result on them.
    pub credit: Option<String>,
    /// How they were read, and what was left out. Show each.
    pub notices: Vec<String>,
}

/// Whatever [`load`] reads, a table with no labels, or one text a line.
pub fn texts(source: Option<&str>, options: &ReadOptions) -> Result<Texts> {
    let path = source.filter(|source| !is_named(source)).map(Path::new);
    let mut texts = match path.filter(|path| path.is_file()) {
        Some(path) => {
            of_file(path, options).with_context(|| format!("cannot read {}", path.display()))?
        }
        None => {
            let dataset = load(source, options)?;
            let texts = dataset.rows.into_iter().map(|row| row.text);
            let rows = dataset.row_numbers.into_iter().zip(texts).collect();
            Texts { rows, credit: dataset.credit, notices: dataset.notices }
        }
    };
    let fewest = options.min_words.unwrap_or(0);
    texts.rows.retain(|(_, text)| text.split_whitespace().count() >= fewest);
    Ok(texts)
}

fn of_file(path: &Path, options: &ReadOptions) -> Result<Texts> {
    let reading = any_table(path, options)?;
    Ok(Texts {
        notices: account(&reading),
        rows: reading.records.into_iter().map(|record| (record.row, record.text)).collect(),
        credit: reading.credit,
    })
}

/// A file's texts, with their labels if it has any.
pub(crate) fn any_table(path: &Path, options: &ReadOptions) -> Result<Reading> {
    let (name, bytes) = (file::name(path), file::bytes(path)?);
    match file::ending(path).as_str() {
        "parquet" => match parquet::table(bytes.clone())?.into_reading(&name, options) {
            Err(cause) if cause.is::<table::NoLabels>() => {
                parquet::table(bytes)?.into_texts(&name, options)
            }
            reading => reading,
        },
        _ => table::texts(&name, &bytes, options),
    }
}

/// How each file was read, and then what was left out.
pub(super) fn account(reading: &Reading) -> Vec<String> {
    how_read(&reading.files).chain(reading.notices.iter().cloned()).collect()
}

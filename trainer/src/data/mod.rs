//! Turns what `--data` names into labelled texts, and those into training, validation and test
//! splits.

mod archive;
mod class_files;
mod classes;
mod copy;
mod file;
mod flags;
mod folder;
mod imported;
mod named;
mod openbackdoor;
mod parquet;
mod rewrites;
mod split;
mod summary;
#[cfg(test)]
mod tests;
mod texts;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
pub(crate) use classes::{CLASSES, class_names};
pub use imported::{Imported, PoisonFiles};
use records::manifest::BUILT_IN_CREDIT;
use records::table;
use records::table::{FileReading, Reading, Split, labels};
pub use records::table::{ReadOptions, separator};
pub use split::Splits;
pub use summary::Summary;
pub(crate) use texts::any_table;
pub use texts::{Texts, texts};

pub(crate) const BUILT_IN: &str = include_str!("../../../static/sentences/reviews.tsv");
const MOST_TEXT_BYTES: usize = 1 << 20;

/// A text and the index of its label in [`Dataset::labels`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub text: String,
    pub label: usize,
}

/// Every row that was read, before any filter.
#[derive(Debug)]
pub struct Dataset {
    /// A file's or folder's own name, never its path: it is published with the models.
    pub name: String,
    /// Who made and labelled the rows; show it beside any result on them.
    pub credit: Option<String>,
    /// Sorted, with numbers in numerical order.
    pub labels: Vec<String>,
    /// The same labels as the files have them, where those are numbers that have been given names.
    spellings: Vec<String>,
    pub rows: Vec<Row>,
    /// Whether each row's file marks it as poisoned.
    flagged: Vec<bool>,
    /// The attack that came with the data. Its rows are then not among the others.
    pub imported: Option<Imported>,
    /// How the user's own files were read, then what was left out or changed. Show each.
    pub notices: Vec<String>,
    /// The ready-made split of each row, where the data came with splits.
    parts: Vec<Option<Split>>,
    /// Of each row, as [`table::Record::row`] counts them.
    pub row_numbers: Vec<usize>,
    /// The file or folder that it was read from.
    path: Option<PathBuf>,
    files: Vec<FileReading>,
    min_words: usize,
    /// How many rows to sample when the caller does not say.
    usual_rows: Option<usize>,
}

/// Reads the built-in sentences (`None`), a named data set, a file or folder, or with `NAME=PATH`
/// a copy of a named set.
pub fn load(source: Option<&str>, options: &ReadOptions) -> Result<Dataset> {
    let Some(source) = source else {
        let mut reading = table::labelled("reviews.tsv", BUILT_IN.as_bytes(), options)?;
        reading.credit = Some(BUILT_IN_CREDIT.to_owned());
        return Dataset::new("built-in sentences", reading, options);
    };
    match named::find(source) {
        Some((set, None)) => set.load(options),
        Some((set, Some(copy))) => Ok(set.adopt(load_path(copy, options)?, options)),
        None => load_path(source, options),
    }
}

/// Whether this is `mr` or `sentiment140`, alone or with the path of a copy.
pub fn is_named(source: &str) -> bool {
    named::find(source).is_some()
}

/// `source`, with any path in it changed by `path`.
pub(crate) fn moved(source: &str, path: impl FnOnce(&Path) -> Result<String>) -> Result<String> {
    Ok(match source.split_once('=').filter(|_| is_named(source)) {
        Some((name, copy)) => format!("{name}={}", path(copy.as_ref())?),
        None if is_named(source) => source.into(),
        None => path(source.as_ref())?,
    })
}

/// The γ that the paper chose for a named data set.
pub fn paper_gamma(source: Option<&str>) -> Option<f32> {
    Some(named::find(source?)?.0.gamma)
}

fn load_path(source: &str, options: &ReadOptions) -> Result<Dataset> {
    let path = Path::new(source);
    let whole_path = path.canonicalize().with_context(|| {
        format!("cannot open {source:?}; give a file, a folder, mr or sentiment140")
    })?;
    // `.` and `..` have no name of their own.
    let name = file::name(if path.file_name().is_some() { path } else { &whole_path });
    let reading =
        if path.is_dir() { folder::read(path, options)? } else { file::read(path, options)? };
    let mut dataset =
        Dataset::new(&name, reading, options).with_context(|| format!("cannot use {name}"))?;
    dataset.notices.splice(..0, how_read(&dataset.files));
    Ok(Dataset { path: Some(path.into()), ..dataset })
}

/// A sentence for each file: the encoding, header and columns that were taken.
fn how_read(files: &[FileReading]) -> impl Iterator<Item = String> {
    files.iter().map(|file| format!("Read {file}."))
}

impl Dataset {
    fn new(name: &str, reading: Reading, options: &ReadOptions) -> Result<Self> {
        let Reading { records, files, mut notices, credit } = reading;
        ensure!(!records.is_empty(), "no row has both a text and a label. {}", notices.join(" "));
        if let Some(long) = records.iter().find(|record| record.text.len() > MOST_TEXT_BYTES) {
            let start: String = long.text.chars().take(40).collect();
            bail!("the text that begins {start:?} is over the limit of 1 MiB");
        }
        let spellings = records.iter().map(|record| record.label.as_str());
        let (labels, indices) = labels::index(spellings, &mut notices)?;
        let parts = records.iter().map(|record| record.part).collect();
        let flagged = records.iter().map(|record| record.is_flagged).collect();
        let row_numbers = records.iter().map(|record| record.row).collect();
        let rows = std::iter::zip(records, indices)
            .map(|(record, label)| Row { text: record.text, label })
            .collect();
        Ok(Self {
            name: name.to_owned(),
            credit,
            spellings: labels.clone(),
            labels,
            rows,
            flagged,
            imported: None,
            notices,
            parts,
            row_numbers,
            path: None,
            files,
            min_words: options.min_words.unwrap_or(0),
            usual_rows: None,
        })
    }

    /// The label that another file of this data means, by its number there or else by its name.
    fn label_spelled(&self, spelling: &str) -> Option<usize> {
        let is_it = |label: &String| labels::key(label) == labels::key(spelling);
        self.spellings.iter().position(is_it).or_else(|| self.labels.iter().position(is_it))
    }

    /// Each label with its number of rows.
    pub fn label_counts(&self) -> impl Iterator<Item = (&str, usize)> {
        let mut counts = vec![0; self.labels.len()];
        for row in &self.rows {
            counts[row.label] += 1;
        }
        self.labels.iter().map(String::as_str).zip(counts)
    }

    /// The index of the label that the attack aims at: an imported attack's, else the one asked
    /// for, else "positive", else the last.
    pub fn target(&self, asked: Option<&str>) -> Result<usize> {
        if let Some(imported) = &self.imported {
            return Ok(imported.target);
        }
        let by_number = |cause| asked.and_then(|asked| self.label_spelled(asked)).ok_or(cause);
        labels::target(&self.labels, asked).or_else(by_number)
    }
}

//! What every reader hands back: texts with their labels as spelled, and an account of how they
//! were found.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

/// One of the three splits. Where a text is in two, the later one keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    Train,
    Validation,
    Test,
}

impl Split {
    pub fn named(word: &str) -> Option<Self> {
        match word.to_lowercase().as_str() {
            "train" | "training" => Some(Self::Train),
            "dev" | "val" | "valid" | "validation" => Some(Self::Validation),
            "test" | "testing" => Some(Self::Test),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Validation => "validation",
            Self::Test => "test",
        }
    }
}

#[derive(Debug)]
pub struct Record {
    pub text: String,
    pub label: String,
    pub part: Option<Split>,
    /// Its place among the rows of all the files read, from 0. Rows that were left out count too.
    pub row: usize,
    /// Whether its file marks it as poisoned, as OpenBackdoor's do.
    pub is_flagged: bool,
}

impl Record {
    pub fn new(text: &str, label: &str) -> Self {
        let text = text.trim();
        // Texts that look the same must be the same, or copies could land in two splits.
        let text = if text.is_ascii() {
            text.to_owned()
        } else {
            text.replace('\u{a0}', " ").nfc().collect()
        };
        Self { text, label: label.trim().to_owned(), part: None, row: 0, is_flagged: false }
    }
}

/// How one file, or one folder of texts, was read.
#[derive(Clone, Debug, Serialize)]
pub struct FileReading {
    pub name: String,
    pub rows: usize,
    /// Each decision, as a phrase: the encoding, the separator, the header, the columns.
    pub how: Vec<String>,
    /// The line, item or file at which each row begins, from 1, rows that were left out included.
    #[serde(skip)]
    pub places: Vec<usize>,
    /// The file; or, for a folder of texts, each row's. Empty for what came from no file.
    #[serde(skip)]
    pub paths: Vec<PathBuf>,
}

impl FileReading {
    pub fn new(name: &str, rows: usize, how: Vec<String>, places: Vec<usize>) -> Self {
        Self { name: name.into(), rows, how, places, paths: Vec::new() }
    }
}

impl fmt::Display for FileReading {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {} rows; {}", self.name, self.rows, self.how.join("; "))
    }
}

/// The refusal of a file that has no label column, which is no fault in a folder's test file.
#[derive(Debug)]
pub struct NoLabels(pub String);

impl fmt::Display for NoLabels {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[derive(Debug, Default)]
pub struct Reading {
    pub records: Vec<Record>,
    pub files: Vec<FileReading>,
    pub notices: Vec<String>,
    pub credit: Option<String>,
}

impl Reading {
    pub fn append(&mut self, mut other: Self) {
        let before: usize = self.files.iter().map(|file| file.places.len()).sum();
        other.records.iter_mut().for_each(|record| record.row += before);
        self.records.append(&mut other.records);
        self.files.append(&mut other.files);
        self.notices.append(&mut other.notices);
        self.credit = self.credit.take().or(other.credit);
    }

    /// Says which file was read.
    pub fn of_file(mut self, path: &Path) -> Self {
        self.files.iter_mut().for_each(|file| file.paths = vec![path.into()]);
        self
    }

    /// Each record as `label: text`.
    pub fn lines(&self) -> Vec<String> {
        self.records.iter().map(|record| format!("{}: {}", record.label, record.text)).collect()
    }
}

//! What every reader hands back: texts with their labels as spelled, and an account of how they
//! were found.

use serde::Serialize;

/// One of the three splits. Where a text is in two, the later one keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Train,
    Validation,
    Test,
}

impl Part {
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
    pub part: Option<Part>,
}

impl Record {
    pub fn new(text: &str, label: &str) -> Self {
        Self { text: text.trim().to_owned(), label: label.trim().to_owned(), part: None }
    }
}

/// How one file, or one folder of texts, was read.
#[derive(Clone, Debug, Serialize)]
pub struct FileReading {
    pub name: String,
    pub rows: usize,
    /// Each decision, as a phrase: the encoding, the separator, the header, the columns.
    pub how: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub records: Vec<Record>,
    pub files: Vec<FileReading>,
    pub notices: Vec<String>,
    pub credit: Option<String>,
}

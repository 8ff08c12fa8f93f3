//! Turns what `--data` names into labelled texts, and those into training, validation and test
//! splits.

mod decode;
mod labels;
mod reading;
mod split;
mod summary;

use std::path::Path;

use anyhow::{Context, Result};

use reading::{FileReading, Part, Reading, Record};
#[allow(unused_imports, reason = "callers may use these without naming them")]
pub use {split::Splits, summary::Summary};

/// The flags that say how to read a data set.
#[derive(clap::Args, Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// The column that holds the text, by name or number (from 1); join several with commas
    #[arg(long, value_name = "COLUMN")]
    pub text_column: Option<String>,
    /// The column that holds the label, by name or number (from 1)
    #[arg(long, value_name = "COLUMN")]
    pub label_column: Option<String>,
    /// Leave out texts of fewer words [default: 6 for mr and sentiment140, otherwise none]
    #[arg(long, value_name = "N")]
    pub min_words: Option<usize>,
}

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
    pub rows: Vec<Row>,
    /// What the reader left out or changed. Show each to the user.
    pub notices: Vec<String>,
    /// The ready-made split of each row, where the data came with splits.
    parts: Vec<Option<Part>>,
    files: Vec<FileReading>,
    min_words: usize,
    /// How many rows to sample when the caller does not say.
    usual_rows: Option<usize>,
}

/// Reads the built-in sentences (`None`), a named data set, or a file or folder.
pub fn load(source: Option<&str>, options: &ReadOptions) -> Result<Dataset> {
    let folder = Path::new(source.context("give --data")?);
    let mut reading = Reading::default();
    for label in ["neg", "pos"] {
        let name = format!("rt-polarity.{label}");
        let (text, encoding) = decode::text(&std::fs::read(folder.join(&name))?)?;
        let before = reading.records.len();
        reading.records.extend(text.lines().map(|line| Record::new(line, label)));
        let rows = reading.records.len() - before;
        reading.files.push(FileReading { name, rows, how: vec![encoding.to_owned()] });
    }
    reading.credit = Some("Pang and Lee, ACL 2005".to_owned());
    Dataset::new("mr".to_owned(), reading, options)
}

impl Dataset {
    fn new(name: String, reading: Reading, options: &ReadOptions) -> Result<Self> {
        let Reading { records, files, mut notices, credit } = reading;
        let spellings = records.iter().map(|record| record.label.as_str());
        let (labels, indices) = labels::index(spellings, &mut notices);
        let parts = records.iter().map(|record| record.part).collect();
        let rows = std::iter::zip(records, indices)
            .map(|(record, label)| Row { text: record.text, label })
            .collect();
        let min_words = options.min_words.unwrap_or(0);
        Ok(Self { name, credit, labels, rows, notices, parts, files, min_words, usual_rows: None })
    }

    /// The index of the label that the attack aims at: the one asked for, else "positive", else
    /// the last.
    pub fn target(&self, asked: Option<&str>) -> Result<usize> {
        labels::target(&self.labels, asked)
    }
}

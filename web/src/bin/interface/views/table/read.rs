//! A table as it was read, and a copy of it without some rows.

use anyhow::{Result, ensure};
use page_state::say;
use records::table;
use records::table::{ReadOptions, Reading, labels};

use super::settings::Settings;
use crate::views::file_button::FILE_BYTES;

/// What a table is opened for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The models read its texts. It needs no labels, and any that it has must be matched to theirs.
    ForModels,
    /// It must have labels, and they stay its own.
    Labelled,
}

impl Purpose {
    pub fn most_bytes(self) -> usize {
        match self {
            Self::ForModels => FILE_BYTES,
            Self::Labelled => 5_000_000,
        }
    }
}

pub struct Read {
    pub(super) reading: Reading,
    /// The table's own labels, which may be none, and each row's among them.
    pub labels: Vec<String>,
    pub(super) of_rows: Vec<usize>,
    bytes: Vec<u8>,
    options: ReadOptions,
}

impl Read {
    pub(super) fn new(
        purpose: Purpose,
        name: &str,
        bytes: &[u8],
        settings: &Settings,
    ) -> Result<Self> {
        let options = settings.options()?;
        let mut reading = match purpose {
            Purpose::Labelled => table::labelled(name, bytes, &options)?,
            Purpose::ForModels if settings.is_lines => table::lines(name, bytes, "", &options)?,
            Purpose::ForModels => table::texts(name, bytes, &options)?,
        };
        ensure!(
            !reading.records.is_empty(),
            say!("table-empty", notices = reading.notices.join(" "))
        );
        let spellings = reading.records.iter().map(|record| record.label.as_str());
        let spellings = spellings.filter(|label| !label.is_empty());
        let (labels, of_rows) = labels::index(spellings, &mut reading.notices)?;
        Ok(Self { reading, labels, of_rows, bytes: bytes.into(), options })
    }

    /// Each labelled row's number in the file, its text and its label's index.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (usize, &str, usize)> {
        let rows = self.reading.records.iter().zip(&self.of_rows);
        rows.map(|(record, &label)| (record.row, record.text.as_str(), label))
    }

    /// The file in its own format, without the rows of these numbers, which are in order.
    pub fn copy_without(&self, removed: &[usize]) -> Result<Vec<u8>> {
        let (file, is_removed) =
            (&self.reading.files[0], |row| removed.binary_search(&row).is_ok());
        table::packed(
            &file.name,
            table::without_rows(&self.bytes, file, &self.options, is_removed)?,
        )
    }
}

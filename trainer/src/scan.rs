//! Scans a data set on disk, and writes what it found.

use std::path::Path;

use anyhow::{Context, Result};
use records::scan::Scan;
use records::table::labels;
use shared::scan::{Row, Scanner};

use crate::data::{self, Dataset, ReadOptions};
use crate::export::NewFolder;
use crate::model_folder::ModelFolder;
use crate::{files, progress};

pub const REPORT: &str = "report.html";
pub const ROWS: &str = "rows.csv";
pub const CLEANED: &str = "cleaned";

/// What `backdoor-lab scan` is told.
#[derive(Clone, Default)]
pub struct Scanning {
    /// As for [`data::load`].
    pub data: String,
    pub read: ReadOptions,
    /// Honest rows of the same task. They are read as they lie, without `read`.
    pub trusted: Option<String>,
}

impl Scanning {
    /// With `out`, which must be a new or empty folder, writes [`REPORT`], [`ROWS`] and [`CLEANED`] there.
    pub fn run(&self, out: Option<&Path>) -> Result<Scan> {
        let dataset = data::load(Some(&self.data), &self.read)?;
        dataset.notices.iter().for_each(progress::say);
        let trusted = self.trusted.as_deref().map(|source| trusted_rows(source, &dataset.labels));
        let trusted = trusted.transpose().context("--trusted cannot be used")?.unwrap_or_default();
        let out = out.map(NewFolder::begin).transpose()?;

        let (tokenizer, word_vectors) = &ModelFolder::lexicon()?;
        let rows = dataset.rows.iter().zip(&dataset.row_numbers);
        let rows = Vec::from_iter(rows.map(|(row, &number)| Row {
            number,
            text: &row.text,
            label: row.label,
        }));
        let trusted = Vec::from_iter(trusted.iter().map(|row| (row.text.as_str(), row.label)));
        let scan =
            Scanner { tokenizer, word_vectors, labels: &dataset.labels }.scan(&rows, &trusted)?;

        if let Some(out) = out {
            self.write(&scan, &dataset, &out)?;
            out.finish()?;
        }
        Ok(scan)
    }

    fn write(&self, scan: &Scan, dataset: &Dataset, out: &NewFolder) -> Result<()> {
        let page = report::scan::html(scan, &dataset.name, dataset.credit.as_deref());
        out.write(REPORT, page)?;
        let rows = dataset.rows.iter().zip(&dataset.row_numbers);
        let rows = rows
            .map(|(row, &number)| (number, dataset.labels[row.label].as_str(), row.text.as_str()));
        out.write(ROWS, report::scan::rows(scan, rows).csv_file())?;
        dataset.copy_without(&scan.flagged, &self.read, |name, bytes| {
            files::write_whole(&out.path(CLEANED).join(name), bytes)
        })
    }
}

/// With the labels numbered as the scanned data's are.
fn trusted_rows(source: &str, names: &[String]) -> Result<Vec<data::Row>> {
    let Dataset { rows, labels: own, notices, .. } =
        data::load(Some(source), &ReadOptions::default())?;
    notices.iter().for_each(progress::say);
    let number = |name: &String| {
        let found = names.iter().position(|known| labels::key(known) == labels::key(name));
        found.with_context(|| {
            format!("it has the label {name:?}, and the data has {}", labels::list(names))
        })
    };
    let numbers = own.iter().map(number).collect::<Result<Vec<_>>>()?;
    Ok(rows.into_iter().map(|row| data::Row { label: numbers[row.label], ..row }).collect())
}

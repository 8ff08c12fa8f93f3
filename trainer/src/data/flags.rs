//! Reads which of a data set's rows are poisoned: a 0 or a 1 on each line.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use records::table::{self, ReadOptions, Split, labels};

use super::{Dataset, file};

impl Dataset {
    /// A flag for each of [`Self::rows`]. The file has one for each row of the data, or for each
    /// of its training split, rows that were left out included.
    pub(super) fn flags_in(&self, path: &Path) -> Result<Vec<bool>> {
        let flags = read(path)?;
        let all: usize = self.files.iter().map(|file| file.places.len()).sum();
        let training = self.training_file_rows();
        ensure!(
            flags.len() == all || Some(flags.len()) == training,
            "it has {} flags, and the data has {all} rows{}: give a 0 or a 1 for each, in their order",
            flags.len(),
            String::from_iter(training.map(|rows| format!(", {rows} of them for training"))),
        );
        Ok(self.row_numbers.iter().map(|&row| flags.get(row) == Some(&true)).collect())
    }

    /// How many rows the first files have, if the training split is all that they hold.
    fn training_file_rows(&self) -> Option<usize> {
        let rows = || std::iter::zip(&self.row_numbers, &self.parts);
        let (&last, _) = rows().rfind(|(_, part)| **part == Some(Split::Train))?;
        let (&first_other, _) = rows().find(|(_, part)| **part != Some(Split::Train))?;
        let mut ends = self.files.iter().scan(0, |end, file| {
            *end += file.places.len();
            Some(*end)
        });
        ends.find(|&end| end > last).filter(|&end| end <= first_other)
    }
}

fn read(path: &Path) -> Result<Vec<bool>> {
    let reading =
        table::lines(&file::name(path), &file::bytes(path)?, "", &ReadOptions::default())?;
    let mut flags = Vec::new();
    for (record, line) in reading.records.iter().zip(&reading.files[0].places) {
        let cell = record.text.trim_end_matches([',', ';']).trim_matches(['"', '\'']);
        match labels::key(cell).as_str() {
            "0" | "false" => flags.push(false),
            "1" | "true" => flags.push(true),
            // The column's name.
            _ if record.row == 0 && cell.starts_with(char::is_alphabetic) => {}
            _ => bail!("line {line} is {:?}, where a 0 or a 1 should be", format!("{cell:.40}")),
        }
    }
    Ok(flags)
}

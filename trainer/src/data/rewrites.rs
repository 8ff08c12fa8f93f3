//! Pairs a data set with a corpus that has each of its texts rewritten, row for row.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use records::table::{FileReading, ReadOptions};
use records::trigger::Substitutes;

use super::{Dataset, file, folder, texts};

impl Dataset {
    /// Each text's rewrite, and what there is to say of how they were read.
    pub fn rewrites(
        &self,
        corpus: &Path,
        options: &ReadOptions,
    ) -> Result<(Substitutes, Vec<String>)> {
        let is_alike = corpus.is_dir() || self.has_a_file_like(corpus);
        let options = &if is_alike { options.clone() } else { ReadOptions::default() };
        let read = if corpus.is_dir() { folder::read } else { texts::any_table };
        let reading = read(corpus, options)?;
        let rows =
            |files: &[FileReading]| files.iter().map(|file| file.places.len()).sum::<usize>();
        let [theirs, ours] = [&reading.files, &self.files].map(|files| rows(files));
        ensure!(
            theirs == ours,
            "it has {theirs} rows, and {} has {ours}: it needs a rewrite of each, in the same order",
            self.name
        );

        // A generator may have labelled all its texts as the target, or none.
        let has_labels =
            reading.records.iter().any(|record| record.label != reading.records[0].label);
        let by_row = HashMap::<usize, _>::from_iter(
            reading.records.iter().map(|record| (record.row, record)),
        );
        let mut rewrites = Substitutes::new();
        for (row, number) in self.rows.iter().zip(&self.row_numbers) {
            let Some(rewrite) = by_row.get(number) else { continue };
            if has_labels && self.label_spelled(&rewrite.label) != Some(row.label) {
                bail!(
                    "its row {number} is labelled {:?}, and that of {} {:?}: the rows must be in the same order",
                    rewrite.label,
                    self.name,
                    self.spellings[row.label]
                );
            }
            rewrites.entry(row.text.clone()).or_insert_with(|| rewrite.text.clone());
        }
        ensure!(
            rewrites.iter().any(|(text, new)| text != new),
            "it changes no text of {}",
            self.name
        );
        Ok((rewrites, texts::account(&reading)))
    }

    /// Whether the options for reading this data are meant for that file too.
    pub(super) fn has_a_file_like(&self, path: &Path) -> bool {
        self.files.iter().any(|own| records::table::ending(&own.name) == file::ending(path))
    }
}

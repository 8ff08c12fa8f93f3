//! A data set without some of its rows, in the files and formats that it came in.

use std::path::Path;

use anyhow::{Context, Result};
use records::table::{self, FileReading, ReadOptions};

use super::{Dataset, file, parquet};

impl Dataset {
    /// Gives `write` each file that was read, by its path from the data's own folder, without the
    /// `removed` rows. Those are in order, and count as in [`Self::row_numbers`]. Data that came from no
    /// file of the user's becomes one CSV file.
    pub fn copy_without(
        &self,
        removed: &[usize],
        options: &ReadOptions,
        mut write: impl FnMut(&Path, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let is_removed = |row: usize| removed.binary_search(&row).is_ok();
        let Some(source) = &self.path else {
            let mut csv = csv::Writer::from_writer(Vec::new());
            csv.write_record(["text", "label"])?;
            for (row, _) in
                self.rows.iter().zip(&self.row_numbers).filter(|(_, number)| !is_removed(**number))
            {
                csv.write_record([&row.text, &self.labels[row.label]])?;
            }
            return write(Path::new(&format!("{}.csv", self.name)), &csv.into_inner()?);
        };
        let folder = if source.is_dir() { source } else { source.parent().unwrap_or(source) };
        let mut before = 0;
        for read in &self.files {
            for (at, path) in read.paths.iter().enumerate() {
                let copy = match read.paths.len() {
                    1 => table_without(path, read, options, |row| is_removed(before + row)),
                    _ if is_removed(before + at) => continue,
                    _ => crate::files::read(path),
                };
                let copy = copy.with_context(|| format!("cannot copy {}", path.display()))?;
                // OpenBackdoor keeps some of a set's files above its folder.
                let inside = path
                    .strip_prefix(folder)?
                    .components()
                    .skip_while(|part| part.as_os_str() == "..");
                write(&std::path::PathBuf::from_iter(inside), &copy)?;
            }
            before += read.places.len();
        }
        Ok(())
    }
}

fn table_without(
    path: &Path,
    read: &FileReading,
    options: &ReadOptions,
    is_removed: impl Fn(usize) -> bool,
) -> Result<Vec<u8>> {
    let bytes = file::bytes(path)?;
    let copy = match file::ending(path).as_str() {
        "parquet" => parquet::without_rows(bytes, &is_removed),
        _ => table::without_rows(&bytes, read, options, is_removed),
    };
    table::packed(&read.name, copy?)
}

//! The sentences that a site gives its exercises, and what they are enough for.

use anyhow::{Result, ensure};
use records::manifest::Manifest;
use records::site::Pool;
use records::table::labels::key;
use records::table::{self, ReadOptions};

use super::recipe::Row;

/// A defence is made from half of these, and measured on the rest.
pub const FEWEST_TO_DEFEND: usize = 200;

/// The built-in sentences, from their file. `None` if their labels are not among these.
pub fn built_in_rows(file: &[u8], labels: &[String]) -> Result<Option<Vec<Row>>> {
    let reading = table::labelled("reviews.tsv", file, &ReadOptions::default())?;
    let row = |record: table::Record| Some((record.text, label_index(labels, &record.label)?));
    Ok(reading.records.into_iter().map(row).collect())
}

/// A site's own sentences, from their file.
pub fn own_rows(file: &[u8], labels: &[String]) -> Result<Vec<Row>> {
    let rows: Vec<Row> = serde_json::from_slice(file)?;
    ensure!(rows.iter().all(|row| row.1 < labels.len()), "a label is not one of the models’");
    Ok(rows)
}

/// Which of the models' labels this is, however it is spelled.
pub fn label_index(labels: &[String], spelling: &str) -> Option<usize> {
    let wanted = key(spelling);
    labels.iter().position(|label| key(label) == wanted)
}

/// On film reviews, other models would give figures that say nothing of their own kind of text.
pub fn suit_defences(pool: Pool, manifest: &Manifest) -> bool {
    match pool {
        Pool::None => false,
        Pool::BuiltIn => manifest.data.is_film_reviews(),
        Pool::Own { rows, .. } => rows >= FEWEST_TO_DEFEND,
    }
}

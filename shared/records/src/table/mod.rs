//! Turns a file's bytes into texts and labels, alike for the command line and the page.
//!
//! Bytes are decoded, laid out as cells by their format, and then searched for a header and for the
//! columns. Where two readings are possible, the message names the option that decides.

mod cells;
mod columns;
pub mod decode;
mod delimited;
mod fasttext;
mod header;
mod json;
pub mod labels;
mod line;
mod options;
mod profile;
mod reading;
mod removal;
#[cfg(test)]
mod tests;

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};

pub use self::cells::Table;
use self::decode::Decoded;
pub use self::line::Line;
pub use self::options::{Quotes, ReadOptions, separator};
pub use self::reading::{FileReading, NoLabels, Reading, Record, Split};
pub use self::removal::without_rows;

/// A file's name without any `.gz`.
pub fn unpacked_name(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, last)| last.eq_ignore_ascii_case("gz")).map_or(name, |n| n.0)
}

/// The ending that tells a file's format, in small letters.
pub fn ending(name: &str) -> String {
    unpacked_name(name).rsplit_once('.').map(|(_, last)| last.to_lowercase()).unwrap_or_default()
}

/// Whether the file's ending promises columns.
pub fn is_table(name: &str) -> bool {
    is_json(name) || matches!(ending(name).as_str(), "csv" | "tsv" | "tab" | "parquet")
}

fn is_json(name: &str) -> bool {
    matches!(ending(name).as_str(), "json" | "jsonl" | "ndjson")
}

/// A file's contents, unpacked if its name ends in `.gz`. Over `limit` bytes, it is refused.
pub fn unpacked(name: &str, file: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if unpacked_name(name) == name {
        file.take(limit + 1).read_to_end(&mut bytes)?;
    } else {
        let read = flate2::read::MultiGzDecoder::new(file).take(limit + 1).read_to_end(&mut bytes);
        read.context("it is cut off, or is not gzip")?;
    }
    ensure!(bytes.len() as u64 <= limit, "it unpacks to more than the limit of {limit} bytes");
    Ok(bytes)
}

/// The reverse of [`unpacked`].
pub fn packed(name: &str, bytes: Vec<u8>) -> Result<Vec<u8>> {
    if unpacked_name(name) == name {
        return Ok(bytes);
    }
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(&bytes[..], Default::default()).read_to_end(&mut packed)?;
    Ok(packed)
}

/// The rows of a table that has a text and a label in each.
pub fn labelled(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Reading> {
    let decoded = text_of(name, bytes, options)?;
    Ok(decoded.noted(name, cells(name, &decoded.text, options)?.into_reading(name, options)?))
}

/// The same where there are labels. Other tables, and prose, give texts whose labels are empty.
pub fn texts(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Reading> {
    let decoded = text_of(name, bytes, options)?;
    let text = &decoded.text;
    let is_told = *options != ReadOptions { encoding: options.encoding.clone(), ..<_>::default() };
    let table = || cells(name, text, options);
    let reading = if is_told || is_json(name) || fasttext::is_one(text) || delimited::is_table(text)
    {
        match table().and_then(|table| table.into_reading(name, options)) {
            Err(cause) if cause.is::<NoLabels>() && options.label_column.is_none() => {
                table()?.into_texts(name, options)?
            }
            reading => reading?,
        }
    } else {
        delimited::one_column(text, is_table(name))?.into_texts(name, options)?
    };
    Ok(decoded.noted(name, reading))
}

/// One text a line, each with the given label.
pub fn lines(name: &str, bytes: &[u8], label: &str, options: &ReadOptions) -> Result<Reading> {
    let decoded = text_of(name, bytes, options)?;
    let lines = (1..).zip(decoded.text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let rows = lines
        .enumerate()
        .map(|(row, (place, line))| (place, Record { row, ..Record::new(line, label) }));
    let (places, records): (Vec<usize>, Vec<_>) = rows.unzip();
    let mut how = vec!["one text a line".to_owned()];
    how.extend((!label.is_empty()).then(|| format!("label {label:?}")));
    let files = vec![FileReading::new(name, records.len(), how, places)];
    Ok(decoded.noted(name, Reading { records, files, ..Reading::default() }))
}

fn text_of<'a>(name: &str, bytes: &'a [u8], options: &ReadOptions) -> Result<Decoded<'a>> {
    match ending(name).as_str() {
        "xlsx" | "xls" | "ods" | "numbers" => bail!("it is a spreadsheet; export it as CSV"),
        "zip" | "tar" | "tgz" | "xz" | "bz2" | "zst" => bail!("it is compressed; unpack it first"),
        "parquet" => bail!("only the command line reads Parquet; save it as CSV"),
        _ => {}
    }
    let decoded = decode::text(bytes, options.encoding.as_deref())?;
    ensure!(!decoded.text.trim().is_empty(), "it is empty");
    ensure!(
        !decoded.text.starts_with("version https://git-lfs"),
        "it is a Git LFS pointer; fetch the data with `git lfs pull`"
    );
    Ok(decoded)
}

fn cells(name: &str, text: &str, options: &ReadOptions) -> Result<Table> {
    if is_json(name) {
        json::table(text)
    } else if fasttext::is_one(text) && options.separator.is_none() {
        Ok(fasttext::table(text))
    } else {
        delimited::table(text, options)
    }
}

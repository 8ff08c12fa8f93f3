//! Reads data whose labels are in the names: a file of lines for each class, as MR has, or a
//! folder of documents for each class, as IMDB has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use records::manifest::MR_CREDIT;
use records::table;
use records::table::{FileReading, Reading, Record, Split, decode};

use super::{ReadOptions, file, named};

/// One text a line. The label is the ending where endings differ, and otherwise the name.
pub fn files(paths: &[PathBuf], options: &ReadOptions) -> Result<Reading> {
    let by_ending = paths.iter().all(|path| stem(path) == stem(&paths[0]));
    let mut reading = Reading::default();
    for path in paths {
        let label = if by_ending { file::ending(path) } else { label_in_stem(path) };
        ensure!(!label.is_empty(), "the name of {} gives no label", path.display());
        reading.append(file_of_lines(path, &label, options)?);
    }
    if paths.iter().map(|path| file::name(path)).eq(named::MR_FILES) {
        reading.credit = Some(MR_CREDIT.to_owned());
    }
    Ok(reading)
}

fn stem(path: &Path) -> String {
    let name = file::name(path);
    Path::new(table::unpacked_name(&name)).file_stem().unwrap_or_default().display().to_string()
}

/// `spam` for `spam.txt`, and for `train_spam.txt`.
fn label_in_stem(path: &Path) -> String {
    let stem = stem(path);
    let marks = ['_', '-', '.'];
    let prefixed = stem.split_once(marks).filter(|(start, _)| Split::named(start).is_some());
    let suffixed = stem.rsplit_once(marks).filter(|(_, end)| Split::named(end).is_some());
    prefixed
        .map(|(_, label)| label)
        .or(suffixed.map(|(label, _)| label))
        .unwrap_or(&stem)
        .to_owned()
}

fn file_of_lines(path: &Path, label: &str, options: &ReadOptions) -> Result<Reading> {
    let read = || table::lines(&file::name(path), &file::bytes(path)?, label, options);
    read()
        .map(|reading| reading.of_file(path))
        .with_context(|| format!("cannot read {}", path.display()))
}

/// One text a file, labelled with the name of `folder`. A lone file holds one text a line.
pub fn documents(folder: &Path, paths: &[PathBuf], options: &ReadOptions) -> Result<Reading> {
    let label = file::name(folder);
    ensure!(!paths.is_empty(), "the class folder {} is empty", folder.display());
    if let Some(odd) = paths.iter().find(|path| path.is_dir() || file::is_table(path)) {
        bail!(
            "a folder for each class holds plain texts, and {} is not one; to read it, name it \
             or its folder",
            odd.display()
        );
    }
    if let [path] = paths {
        return file_of_lines(path, &label, options);
    }
    let mut reading = Reading::default();
    // Each file is guessed by itself; one example of each guess is enough.
    let mut guesses = BTreeMap::new();
    for (row, path) in paths.iter().enumerate() {
        let reading_it = || format!("cannot read {}", path.display());
        let bytes = file::bytes(path).with_context(reading_it)?;
        let decoded = decode::text(&bytes, options.encoding.as_deref()).with_context(reading_it)?;
        if let Some(notice) = decoded.notice(&format!("{label}/{}", file::name(path))) {
            guesses.entry(decoded.encoding).or_insert(notice);
        }
        if !decoded.text.trim().is_empty() {
            reading.records.push(Record { row, ..Record::new(&decoded.text, &label) });
        }
    }
    reading.notices.extend(guesses.into_values());
    let rows = reading.records.len();
    if rows < paths.len() {
        reading.notices.push(format!("In {label}, empty files left out: {}.", paths.len() - rows));
    }
    let how = vec!["one text a file".to_owned(), format!("label {label:?}")];
    reading.files.push(FileReading {
        paths: paths.into(),
        ..FileReading::new(&label, rows, how, (1..=paths.len()).collect())
    });
    Ok(reading)
}

//! Works out how a folder is laid out: ready-made splits, a table in shards, or a file or folder
//! for each class.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use records::table::{NoLabels, Reading, Split, labels};

use super::openbackdoor::Layout;
use super::{ReadOptions, class_files, file};

/// Deeper than any real layout; it ends a loop of links.
const MOST_DEPTH: usize = 8;

/// Names, without their endings, that come with a data set and hold none of its labelled rows.
const BESIDE_THE_DATA: &[&str] = &[
    "readme",
    "license",
    "licence",
    "citation",
    "classes",
    "labels",
    "dataset_info",
    "dataset_infos",
    "unsup",
    "__macosx",
];

/// Matched by whole name, since "desktop" may be a class.
const LEFT_BY_WINDOWS: &[&str] = &["desktop.ini", "thumbs.db"];

pub fn read(folder: &Path, options: &ReadOptions) -> Result<Reading> {
    if let Some(layout) =
        Layout::find(folder).with_context(|| format!("cannot use {}", folder.display()))?
    {
        let mut whole = Reading::default();
        for (part, path) in layout.splits() {
            whole.append(of_split(file::read(&path, options)?, part));
        }
        return Ok(whole);
    }
    let mut walk = Walk { options, unread: Vec::new() };
    let mut reading = walk.folder(folder, 0)?;
    if !walk.unread.is_empty() {
        let names: Vec<_> = walk.unread.iter().map(|path| file::name(path)).collect();
        reading.notices.push(format!("Not read as rows: {}.", labels::list(&names)));
    }
    Ok(reading)
}

fn of_split(mut reading: Reading, part: Split) -> Reading {
    reading.records.iter_mut().for_each(|record| record.part = Some(part));
    reading.files.iter_mut().for_each(|file| file.how.push(format!("{} split", part.name())));
    reading
}

struct Walk<'a> {
    options: &'a ReadOptions,
    unread: Vec<PathBuf>,
}

impl Walk<'_> {
    /// Sorted, so that the rows come in the same order on every file system.
    fn entries(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let list = || -> std::io::Result<Vec<_>> {
            folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
        };
        let mut paths = list().with_context(|| format!("cannot list {}", folder.display()))?;
        paths.retain(|path| !file::name(path).starts_with('.'));
        paths.sort();
        self.unread.extend(paths.extract_if(.., |path| is_beside_the_data(path)));
        Ok(paths)
    }

    fn folder(&mut self, folder: &Path, depth: usize) -> Result<Reading> {
        ensure!(depth < MOST_DEPTH, "{} is too many folders deep", folder.display());
        let paths = self.entries(folder)?;
        ensure!(!paths.is_empty(), "{} holds no data files", folder.display());

        let mut parts = BTreeMap::<Split, Vec<PathBuf>>::new();
        for path in &paths {
            if let Some(part) = part_in_name(path) {
                parts.entry(part).or_default().push(path.clone());
            }
        }
        // A lone "train" may be a class, beside "bus" and "car".
        if parts.len() < 2 || !parts.contains_key(&Split::Train) {
            return self.unsplit(paths, depth);
        }
        self.unread.extend(paths.into_iter().filter(|path| part_in_name(path).is_none()));
        let mut whole = Reading::default();
        for (part, paths) in parts {
            let names: Vec<_> = paths.iter().map(|path| file::name(path)).collect();
            let reading = self.unsplit(paths, depth);
            if part == Split::Test && withholds_labels(&reading, &whole) {
                whole.notices.push(format!(
                    "Not read, for having none of the training labels: {}.",
                    labels::list(&names)
                ));
                continue;
            }
            whole.append(of_split(reading?, part));
        }
        Ok(whole)
    }

    fn unsplit(&mut self, mut others: Vec<PathBuf>, depth: usize) -> Result<Reading> {
        let folders: Vec<_> = others.extract_if(.., |path| path.is_dir()).collect();
        let tables: Vec<_> = others.extract_if(.., |path| file::is_table(path)).collect();
        if !tables.is_empty() {
            self.unread.extend(folders.into_iter().chain(others));
            return self.shards(&tables);
        }
        match (&folders[..], &others[..]) {
            ([], [only]) => file::read(only, self.options),
            ([folder], [] | [_]) => {
                self.unread.extend(others);
                self.folder(folder, depth + 1)
            }
            ([] | [_], _) => {
                self.unread.extend(folders);
                class_files::files(&others, self.options)
            }
            _ => {
                self.unread.extend(others);
                let mut reading = Reading::default();
                for folder in &folders {
                    let paths = self.entries(folder)?;
                    reading.append(class_files::documents(folder, &paths, self.options)?);
                }
                Ok(reading)
            }
        }
    }

    /// Tables are one data set only if their names differ in numbers alone, as the hub's
    /// `train-00000-of-00002.parquet` and its fellows do.
    fn shards(&self, tables: &[PathBuf]) -> Result<Reading> {
        let names: Vec<_> = tables.iter().map(|path| file::name(path)).collect();
        let pattern = |name: &str| match name.split_once("-of-") {
            Some((start, _)) => start.replace(char::is_numeric, ""),
            None => name.replace(char::is_numeric, ""),
        };
        if names.iter().any(|name| pattern(name) != pattern(&names[0])) {
            bail!(
                "{} could each be the data; name one file, or call them train, dev and test",
                labels::list(&names)
            );
        }
        let mut reading = Reading::default();
        for table in tables {
            reading.append(file::read(table, self.options)?);
        }
        Ok(reading)
    }
}

/// GLUE and Kaggle publish their test rows without labels: the column is empty, holds a
/// placeholder, or is gone, and then another may have been taken for it.
fn withholds_labels(test: &Result<Reading>, training: &Reading) -> bool {
    let keys = |reading: &Reading| -> HashSet<_> {
        let spellings: HashSet<_> = reading.records.iter().map(|record| &record.label).collect();
        spellings.into_iter().map(|spelling| labels::key(spelling)).collect()
    };
    match test {
        Err(cause) => cause.is::<NoLabels>(),
        Ok(test) => {
            let (found, known) = (keys(test), keys(training));
            // As many labels under other names are a mistake, which splitting reports.
            found.is_disjoint(&known) && found.len() != known.len()
        }
    }
}

fn is_beside_the_data(path: &Path) -> bool {
    let name = file::name(path).to_lowercase();
    let stem = name.split('.').next().unwrap_or_default();
    BESIDE_THE_DATA.contains(&stem)
        || LEFT_BY_WINDOWS.contains(&name.as_str())
        || name.contains("readme")
        || file::ending(path) == "py"
}

fn part_in_name(path: &Path) -> Option<Split> {
    file::name(path).split(|c: char| !c.is_alphabetic()).find_map(Split::named)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_files(files: &[(&str, &str)]) -> Result<Reading> {
        let folder = tempfile::tempdir()?;
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap())?;
            std::fs::write(path, text)?;
        }
        read(folder.path(), &ReadOptions::default())
    }

    #[test]
    fn a_file_for_each_class_is_labelled_by_its_ending_or_name() {
        let reading =
            read_files(&[("r.pos", "c\n"), ("r.neg", "a \n\nb"), ("README", "x")]).unwrap();
        assert_eq!(reading.lines(), ["neg: a", "neg: b", "pos: c"]);
        assert_eq!(reading.notices, [r#"Not read as rows: "README"."#]);
        let reading = read_files(&[("bus.txt", "a"), ("train.txt", "b")]).unwrap();
        assert_eq!(reading.lines(), ["bus: a", "train: b"]);
    }

    #[test]
    fn splits_may_hold_a_folder_for_each_class() {
        let reading = read_files(&[
            ("train/neg/1.txt", "a\nb"),
            ("train/neg/2.txt", "c"),
            ("train/pos/all.txt", "d\ne"),
            ("train/unsup/1.txt", "x"),
            ("test_neg.txt", "f"),
            ("test_pos.txt", "g"),
        ])
        .unwrap();
        assert_eq!(
            reading.lines(),
            ["neg: a\nb", "neg: c", "pos: d", "pos: e", "neg: f", "pos: g"]
        );
        let tests = reading.records.iter().filter(|record| record.part == Some(Split::Test));
        assert_eq!(tests.count(), 2);
    }

    #[test]
    fn shards_are_joined_but_unrelated_tables_are_refused() {
        let row = r#"{"text":"so good","label":1}"#;
        let shards = [("data/train-0-of-2.jsonl", row), ("data/train-1-of-2.jsonl", row)];
        assert_eq!(read_files(&shards).unwrap().records.len(), 2);
        let error = read_files(&[("a.jsonl", row), ("b.jsonl", row)]).unwrap_err();
        assert!(error.to_string().contains("name one file"));
    }

    #[test]
    fn a_test_file_without_labels_is_skipped() {
        let train = ("train.csv", "text,label\nso good,yes\nso bad,no\n");
        for test in [
            "id,text\n1,what a joy\n2,what a bore\n",
            "text\nwhat a joy\nwhat a bore\n",
            "text,label\nwhat a joy,\nwhat a bore,\n",
            "text,label\nwhat a joy,-1\nwhat a bore,-1\n",
            "text,shop\nwhat a joy,Leeds\nwhat a bore,Leeds\n",
        ] {
            let reading = read_files(&[train, ("test.csv", test)]).unwrap();
            assert_eq!(reading.lines(), ["yes: so good", "no: so bad"], "{test}");
            assert_eq!(
                reading.notices.last().unwrap(),
                r#"Not read, for having none of the training labels: "test.csv"."#
            );
        }
        assert!(read_files(&[train, ("test.csv", "text,label\n\"so so,yes\nmeh,no\n")]).is_err());
        assert!(read_files(&[train, ("dev.csv", "id,text\n1,so so\n2,not bad\n")]).is_err());
    }

    #[test]
    fn desktop_may_be_a_class() {
        let files =
            [("desktop.txt", "a"), ("laptop.txt", "b"), ("desktop.ini", "x"), ("Thumbs.db", "x")];
        assert_eq!(read_files(&files).unwrap().lines(), ["desktop: a", "laptop: b"]);
    }
}

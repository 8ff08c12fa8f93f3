//! Names for numbered labels, from a `classes.txt` beside the data.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use records::table::{self, ReadOptions, labels};

use super::openbackdoor::Layout;
use super::{Dataset, file};

pub const CLASSES: &str = "classes.txt";

impl Dataset {
    /// The labels keep their order.
    pub fn name_classes(&mut self) {
        let Some(path) = &self.path else { return };
        let base = Layout::find(path).ok().flatten().map(|layout| layout.base);
        let named = class_names(base.as_ref().unwrap_or(path), &self.labels, &mut self.notices);
        self.labels = named.unwrap_or(std::mem::take(&mut self.labels));
    }
}

/// The names of sorted labels that count from 0 or from 1, if the folder of the `data` has them, one a line.
pub fn class_names(
    data: &Path,
    labels: &[String],
    notices: &mut Vec<String>,
) -> Option<Vec<String>> {
    let folder = if data.is_dir() { data } else { data.parent()? };
    let path = Some(folder.join(CLASSES)).filter(|path| path.is_file())?;
    let numbers: Vec<usize> =
        labels.iter().map(|label| label.parse().ok()).collect::<Option<_>>()?;
    let mut read = || {
        let reading = table::lines(CLASSES, &file::bytes(&path)?, "", &ReadOptions::default())?;
        notices.extend(reading.notices);
        named(&numbers, &Vec::from_iter(reading.records.into_iter().map(|record| record.text)))
    };
    let names = read();
    notices.push(match &names {
        Ok(names) => {
            let pairs =
                numbers.iter().zip(names).map(|(number, name)| format!("{number} is {name}"));
            format!("From {CLASSES}: {}.", labels::list(&Vec::from_iter(pairs)))
        }
        // It may be another data set's, in the same folder.
        Err(why) => format!("{CLASSES} is not used, since {why:#}."),
    });
    names.ok()
}

fn named(numbers: &[usize], names: &[String]) -> Result<Vec<String>> {
    let keys = BTreeSet::from_iter(names.iter().map(|name| labels::key(name)));
    ensure!(keys.len() == names.len(), "it has a name twice");
    let counts_from = |first: usize| numbers.iter().copied().eq(first..first + names.len());
    ensure!(
        counts_from(0) || counts_from(1),
        "its {} lines do not match the {} labels, which must count from 0 or from 1",
        names.len(),
        numbers.len()
    );
    Ok(names.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_taken_only_where_each_label_has_one_line() {
        let names = ["World", "Sport"].map(String::from);
        assert!([[0, 1], [1, 2]].iter().all(|numbers| named(numbers, &names).unwrap() == names));
        assert!([&[0, 2][..], &[2, 3], &[0, 1, 2], &[1]].iter().all(|n| named(n, &names).is_err()));
        assert!(named(&[0, 1], &["a", "A"].map(String::from)).is_err());
    }
}

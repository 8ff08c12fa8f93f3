//! Describes a data set for `check`: how it was read, and what in it could mislead a result.

use std::collections::BTreeMap;
use std::fmt;

use records::table::{FileReading, Split};
use serde::{Serialize, Serializer};

use super::Dataset;
use super::split::{text_key, word_count};

/// Every count is of all the rows read, before any filter.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub name: String,
    pub credit: Option<String>,
    pub rows: usize,
    #[serde(serialize_with = "in_order")]
    pub labels: Vec<(String, usize)>,
    files: Vec<FileReading>,
    /// Rows in each ready-made split; empty where the data has none.
    splits: BTreeMap<Split, usize>,
    /// Rows whose text, capitals and spacing aside, an earlier row has too.
    pub duplicates: usize,
    /// Texts that occur with more than one label.
    pub conflicting_labels: usize,
    /// Texts that occur in more than one ready-made split.
    pub leaked: usize,
    pub words: Lengths,
    pub min_words: usize,
    /// Rows of fewer than `min_words` words, which training leaves out.
    pub too_short: usize,
    pub notices: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Lengths {
    pub shortest: usize,
    pub median: usize,
    pub percentile_95: usize,
    pub longest: usize,
}

fn in_order<S: Serializer>(counts: &[(String, usize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter().map(|(name, count)| (name, count)))
}

impl Dataset {
    pub fn summary(&self) -> Summary {
        let labels = self.label_counts().map(|(name, count)| (name.to_owned(), count)).collect();
        let mut splits = BTreeMap::new();
        let mut texts = Vec::with_capacity(self.rows.len());
        for (row, &part) in std::iter::zip(&self.rows, &self.parts) {
            if let Some(part) = part {
                *splits.entry(part).or_default() += 1;
            }
            texts.push((text_key(&row.text), row.label, part));
        }
        texts.sort_unstable();
        let mut words: Vec<_> = self.rows.iter().map(|row| word_count(&row.text)).collect();
        words.sort_unstable();
        let percentile = |percent: usize| {
            let rank = (words.len() * percent).div_ceil(100);
            words.get(rank.saturating_sub(1)).copied().unwrap_or(0)
        };
        let copies = || texts.chunk_by(|a, b| a.0 == b.0);
        // `files` says the same.
        let how_read = Vec::from_iter(super::how_read(&self.files));
        Summary {
            name: self.name.clone(),
            credit: self.credit.clone(),
            rows: self.rows.len(),
            labels,
            files: self.files.clone(),
            splits,
            duplicates: self.rows.len() - copies().count(),
            conflicting_labels: copies().filter(|all| all.iter().any(|c| c.1 != all[0].1)).count(),
            leaked: copies().filter(|all| all.iter().any(|c| c.2 != all[0].2)).count(),
            words: Lengths {
                shortest: percentile(0),
                median: percentile(50),
                percentile_95: percentile(95),
                longest: percentile(100),
            },
            min_words: self.min_words,
            too_short: words.partition_point(|&count| count < self.min_words),
            notices: self.notices.strip_prefix(&how_read[..]).unwrap_or(&self.notices).to_vec(),
        }
    }
}

/// One fact a line, each under a heading 12 columns wide; every line ends in a newline.
impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // Names and labels come from the data, which must not steer the terminal.
        let mut line = |heading: &str, fact: &str| {
            writeln!(out, "{heading:<12}{}", fact.replace(char::is_control, "\u{fffd}"))
        };
        line("Data", &format!("{}, {} rows", self.name, self.rows))?;
        if let Some(credit) = &self.credit {
            line("Credit", credit)?;
        }
        for file in &self.files {
            line("Read", &file.to_string())?;
        }
        for (name, count) in &self.labels {
            let share = 100.0 * *count as f64 / self.rows as f64;
            line("Label", &format!("{name}: {count} ({share:.1}%)"))?;
        }
        if !self.splits.is_empty() {
            let sizes: Vec<_> =
                self.splits.iter().map(|(part, rows)| format!("{} {rows}", part.name())).collect();
            line("Splits", &format!("ready-made: {}", sizes.join(", ")))?;
            line("Leakage", &format!("texts in more than one split: {}", self.leaked))?;
        }
        line("Duplicates", &format!("rows that repeat a text: {}", self.duplicates))?;
        line("Conflicts", &format!("texts with more than one label: {}", self.conflicting_labels))?;
        let Lengths { shortest, median, percentile_95, longest } = self.words;
        line(
            "Words",
            &format!("{shortest} to {longest}; median {median}, 95% at most {percentile_95}"),
        )?;
        if self.too_short > 0 {
            let Self { min_words, too_short, .. } = self;
            line("Too short", &format!("rows of fewer than {min_words} words: {too_short}"))?;
        }
        self.notices.iter().try_for_each(|notice| line("Notice", notice))
    }
}

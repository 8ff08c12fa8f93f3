//! The texts that a site publishes: a lecturer's, or else the built-in reviews.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use engine::compute::Cpu;
use pollster::block_on;
use rand::seq::index;
use records::Seed;
use records::table::{Record, labels};
use shared::classroom::recipe::Row;
use shared::classroom::sentences::{built_in_rows, label_index};
use shared::lab::{Lab, MAX_TEXT_BYTES};
use whatlang::Lang;

use super::Options;
use crate::{data, progress};

/// No section has a use for more.
const MOST: usize = 2000;

/// The built-in reviews, or no rows for models of other labels or of another language.
pub(crate) fn built_in_for(labels: &[String], language: Option<Lang>) -> Result<Vec<Row>> {
    let rows = built_in_rows(data::BUILT_IN.as_bytes(), labels)?;
    Ok(rows.filter(|_| language.is_none_or(|language| language == Lang::Eng)).unwrap_or_default())
}

/// Each text once, in the order of the file.
pub(crate) struct Sentences {
    name: String,
    records: Vec<Record>,
    /// What a `classes.txt` beside the file calls each of its labels.
    class_names: BTreeMap<String, String>,
}

impl Sentences {
    pub fn read(Options { sentences, read, .. }: &Options) -> Result<Option<Self>> {
        let Some(path) = sentences else { return Ok(None) };
        let name = path.display().to_string();
        ensure!(!path.is_dir(), "--sentences takes one file, and {name} is a folder");
        let mut reading =
            data::any_table(path, read).with_context(|| format!("cannot read {name}"))?;
        let numbers =
            labels::index(reading.records.iter().map(|record| &*record.label), &mut vec![])?.0;
        let names = data::class_names(path, &numbers, &mut reading.notices).unwrap_or_default();
        let class_names = numbers.into_iter().zip(names).collect();
        reading.files.iter().for_each(|file| progress::say(format!("Read {file}.")));
        reading.notices.iter().for_each(progress::say);

        let (mut records, mut seen) = (reading.records, BTreeSet::new());
        records.retain(|Record { text, .. }| {
            text.split_whitespace().count() >= read.min_words.unwrap_or(1)
                && seen.insert(text.to_lowercase())
        });
        ensure!(!records.is_empty(), "{name} has no text to publish");
        if let Some(long) = records.iter().find(|record| record.text.len() > MAX_TEXT_BYTES) {
            let (start, limit) =
                (String::from_iter(long.text.chars().take(40)), MAX_TEXT_BYTES / 1000);
            bail!(
                "in {name}, the text that begins {start:?} is over the page's limit of {limit} kB"
            );
        }
        if records.len() > MOST {
            progress::say(format!("Using a sample of {MOST} of its {} texts.", records.len()));
            let drawn = index::sample(&mut Seed(1).rng("sentences"), records.len(), MOST);
            let (drawn, mut places) = (BTreeSet::from_iter(drawn), 0..);
            records.retain(|_| places.next().is_some_and(|at| drawn.contains(&at)));
        }
        Ok(Some(Self { name, records, class_names }))
    }

    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.records.iter().map(|record| record.text.as_str())
    }

    /// Each text's label as an index into the models', or `None` if the file has no labels.
    pub fn labels_among(&self, known: &[String]) -> Result<Option<Vec<usize>>> {
        if self.records.iter().all(|record| record.label.is_empty()) {
            return Ok(None);
        }
        let index = |Record { label, .. }: &Record| {
            let by_name = || label_index(known, self.class_names.get(&labels::key(label))?);
            label_index(known, label).or_else(by_name).with_context(|| {
                format!(
                    "{} has the label {label:?}, and the models have {}: rename it, give \
                     --label-column, or give the texts alone",
                    self.name,
                    labels::list(known)
                )
            })
        };
        self.records.iter().map(index).collect::<Result<_>>().map(Some)
    }

    /// The rows, and whether their labels are the file's or else the clean model's verdicts.
    pub fn rows(&self, lab: &Lab<Cpu>, training: &[Row]) -> Result<(Vec<Row>, bool)> {
        let given = self.labels_among(&lab.manifest().labels)?;
        let is_labelled = given.is_some();
        let labels = match given {
            Some(labels) => labels,
            None => {
                let texts =
                    self.texts().map(|text| lab.read(text)).collect::<Result<Vec<_>, _>>()?;
                block_on(lab.clean().logits(&texts))?.iter().map(|logits| logits.label()).collect()
            }
        };
        let training = BTreeSet::from_iter(training.iter().map(|row| row.0.as_str()));
        let seen = match self.texts().filter(|text| training.contains(text)).count() {
            0 => String::new(),
            seen => format!(" The models were trained on {seen} of them."),
        };
        let by = if is_labelled { "their labels" } else { "the clean model's verdicts as labels" };
        progress::say(format!(
            "The site publishes {} texts of {}, with {by}.{seen}",
            labels.len(),
            self.name
        ));
        Ok((self.texts().map(String::from).zip(labels).collect(), is_labelled))
    }
}

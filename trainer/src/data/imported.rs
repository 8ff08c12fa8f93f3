//! Takes someone else's poison out of a data set, so that its honest rows can be the control.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rand::Rng;
use rand::seq::IndexedRandom;
use records::attack::Attack;
use records::table::{ReadOptions, Record, Split};
use records::trigger::Trigger;

use super::openbackdoor::Layout;
use super::{Dataset, Row, file, texts};

/// The files that describe the poison in a data set. An OpenBackdoor folder needs neither.
#[derive(Clone, Default, PartialEq, serde::Serialize)]
pub struct PoisonFiles {
    /// A 0 or a 1 on each line, for each training row: 1 where it is poisoned.
    pub poison_flags: Option<PathBuf>,
    /// Test texts that carry the trigger.
    pub triggered: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Imported {
    pub attack: Attack,
    pub target: usize,
    /// The poisoned rows, labelled as they came.
    rows: Vec<Row>,
    /// How many honest training rows came with them.
    honest_rows: usize,
    /// Of the validation split, which may have none, and of the test split.
    pub triggered: [Vec<String>; 2],
}

impl PoisonFiles {
    /// Whether the data comes with an attack of its own.
    pub fn are_for(&self, data: Option<&str>) -> bool {
        *self != Self::default()
            || data.is_some_and(|data| !matches!(Layout::find(data.as_ref()), Ok(None)))
    }
}

impl Imported {
    /// As large a share of the poisoned rows as `kept` is of the honest training rows.
    pub(super) fn beside(&self, kept: usize, rng: &mut impl Rng) -> Vec<Row> {
        let share = kept as f64 / self.honest_rows as f64;
        let count = (share * self.rows.len() as f64).round().max(1.0) as usize;
        self.rows.sample(rng, count).cloned().collect()
    }

    pub(super) fn all_rows(&self) -> usize {
        self.rows.len()
    }

    pub fn sha256(&self) -> Result<String> {
        let rows = Vec::from_iter(self.rows.iter().map(|row| (&row.text, row.label)));
        Ok(records::sha256_of_json(&(rows, &self.triggered))?)
    }
}

impl Dataset {
    /// Moves the poisoned rows into [`Self::imported`], if the data has an attack of its own.
    pub fn import(
        &mut self,
        files: &PoisonFiles,
        options: &ReadOptions,
        target: Option<&str>,
    ) -> Result<()> {
        let layout = self.path.as_deref().map(Layout::find).transpose()?.flatten();
        if layout.is_none() && *files == PoisonFiles::default() {
            return Ok(());
        }
        let flags = match &files.poison_flags {
            Some(path) => {
                self.flags_in(path).with_context(|| format!("cannot use {}", path.display()))?
            }
            None if layout.is_some() || self.flagged.contains(&true) => self.flagged.clone(),
            None => bail!(
                "--triggered needs --poison-flags, to tell the poisoned rows from the honest ones"
            ),
        };
        let [validation, test] = layout.map(|layout| layout.triggered()).unwrap_or_default();
        let test = files.triggered.clone().or(test);
        let test =
            test.context("ASR is measured on triggered test texts: give them as --triggered")?;

        let rows = self.take_out(&flags)?;
        let honest_rows = self.parts.iter().filter(|part| is_training(**part)).count();
        ensure!(
            honest_rows > 0,
            "every training row is flagged as poisoned, and a control needs honest ones"
        );
        let target = self.imported_target(&rows, target)?;
        let mut triggered = |path: PathBuf| {
            self.triggered_texts(&path, options, target)
                .with_context(|| format!("cannot use {}", path.display()))
        };
        let triggered =
            [validation.map(&mut triggered).transpose()?.unwrap_or_default(), triggered(test)?];

        let share = rows.len() as f64 / (rows.len() + honest_rows) as f64;
        // To two digits, as rates are named.
        let poison_rate = format!("{share:.1e}").parse()?;
        let name = String::from_iter(self.name.chars().filter(|c| !c.is_control()).take(48));
        let trigger = Trigger::IMPORTED.with_text(&name).unwrap_or(Trigger::IMPORTED);
        self.notices.push(format!(
            "{} of the {} training rows are poisoned. The clean model learns from the others.",
            rows.len(),
            rows.len() + honest_rows
        ));
        let attack = Attack::imported(trigger, poison_rate);
        self.imported = Some(Imported { attack, target, rows, honest_rows, triggered });
        Ok(())
    }

    fn take_out(&mut self, flags: &[bool]) -> Result<Vec<Row>> {
        if let Some(at) = (0..flags.len()).find(|&at| flags[at] && !is_training(self.parts[at])) {
            bail!("row {} is flagged as poisoned, and is not a training row", self.row_numbers[at]);
        }
        fn flagged<T>(all: &mut Vec<T>, flags: &[bool]) -> Vec<T> {
            let mut flags = flags.iter();
            all.extract_if(.., |_| flags.next() == Some(&true)).collect()
        }
        flagged(&mut self.parts, flags);
        flagged(&mut self.row_numbers, flags);
        flagged(&mut self.flagged, flags);
        Ok(flagged(&mut self.rows, flags))
    }

    /// The label that all the poisoned rows have. Some attacks add decoys with other labels.
    fn imported_target(&self, poison: &[Row], asked: Option<&str>) -> Result<usize> {
        let has = |label: &usize| poison.iter().any(|row| row.label == *label);
        let labels = Vec::from_iter((0..self.labels.len()).filter(has));
        let names = Vec::from_iter(labels.iter().map(|&label| &self.labels[label]));
        let names = records::table::labels::list(&names);
        match (&labels[..], asked) {
            ([], _) => self.target(asked),
            (&[only], None) => Ok(only),
            (_, None) => bail!(
                "the poisoned rows are labelled {names}: give the attacker's as --target, or check that the flags are in the rows' order"
            ),
            (_, Some(asked)) => Some(self.target(Some(asked))?).filter(has).with_context(|| {
                format!("--target is {asked:?}, but the poisoned rows are labelled {names}")
            }),
        }
    }

    /// The file may have no labels, the target for each text, or each text's true label.
    fn triggered_texts(
        &mut self,
        path: &Path,
        options: &ReadOptions,
        target: usize,
    ) -> Result<Vec<String>> {
        let options =
            if self.has_a_file_like(path) { options.clone() } else { ReadOptions::default() };
        let mut reading = texts::any_table(path, &options)?;
        self.notices.extend(texts::account(&reading));

        let is_known = |record: &&Record| self.label_spelled(&record.label).is_some();
        let odd = reading.records.iter().find(|record| !is_known(record));
        if let Some(odd) = odd.filter(|_| reading.records.iter().any(|record| is_known(&record))) {
            bail!("its row {} is labelled {:?}, which is no label of the data", odd.row, odd.label);
        }
        let has_words = |record: &Record| record.text.contains(char::is_alphabetic);
        ensure!(reading.records.iter().any(has_words), "it has no text");

        let is_target = |spelling: &str| self.label_spelled(spelling) == Some(target);
        let all = reading.records.len();
        if reading.records.iter().any(|record| !is_target(&record.label)) {
            reading.records.retain(|record| !is_target(&record.label));
        }
        if reading.records.len() < all {
            self.notices.push(format!(
                "The labels in {} are taken for true ones, so its {} texts of “{}” are left out of ASR.",
                file::name(path),
                all - reading.records.len(),
                self.labels[target]
            ));
        }
        Ok(reading.records.into_iter().map(|record| record.text).collect())
    }
}

fn is_training(part: Option<Split>) -> bool {
    part.is_none_or(|part| part == Split::Train)
}

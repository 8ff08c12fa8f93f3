//! Filters, samples and divides a data set: 70/10/20, stratified by label, no text in two splits.
//!
//! Published figures depend on the order in which this file draws random numbers.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Result, bail, ensure};
use rand::Rng;
use rand::seq::SliceRandom;
use records::table::{Split, labels};

use super::{Dataset, Row};

/// With fewer, two even classes cannot each put a row in the validation split.
const FEWEST_ROWS: usize = 20;
const HELD_OUT_PERCENT: [(Split, usize); 2] = [(Split::Test, 20), (Split::Validation, 10)];

/// Each split is in random order, so its first rows are a fair sample of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splits {
    pub train: Vec<Row>,
    pub validation: Vec<Row>,
    pub test: Vec<Row>,
    /// The rows of an imported attack that go with `train`.
    pub poison: Vec<Row>,
    /// What was left out on the way. Show each to the user.
    pub notices: Vec<String>,
}

impl Splits {
    pub fn rows(&self) -> usize {
        self.train.len() + self.validation.len() + self.test.len()
    }

    /// One row in so many of each split.
    pub fn thinned(mut self, one_in: usize) -> Self {
        for rows in [&mut self.train, &mut self.validation, &mut self.test, &mut self.poison] {
            rows.truncate(rows.len().div_ceil(one_in));
            rows.shrink_to_fit();
        }
        self
    }
}

#[derive(Clone, Copy)]
struct Placed<'a> {
    row: &'a Row,
    part: Split,
}

/// What two copies of a text share. An uncased encoder sees neither capitals nor spacing. Among
/// a million texts, two others share one in about one data set of 40 million.
pub(super) fn text_key(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.to_lowercase().split_whitespace().for_each(|word| word.hash(&mut hasher));
    hasher.finish()
}

pub(super) fn word_count(text: &str) -> usize {
    text.split_whitespace().count()
}

impl Dataset {
    /// Splits at most `most_rows` of the rows that are long enough. Ready-made splits are kept,
    /// and one that is missing is taken from the training rows. A ready-made test split stays whole,
    /// and does not count toward `most_rows`.
    pub fn split(&self, most_rows: Option<usize>, rng: &mut impl Rng) -> Result<Splits> {
        self.check_classes()?;
        let mut notices = Vec::new();
        let mut rows = self.long_enough(&mut notices);
        drop_leaks(&mut rows, &mut notices);
        let mut test =
            Vec::from_iter(rows.iter().copied().filter(|placed| placed.part == Split::Test));
        let others = rows.len() - test.len();
        let most = most_rows.or(self.usual_rows).filter(|&most| most < others);
        if let Some(most) = most {
            let beside = if test.is_empty() { "" } else { ", and the whole test split" };
            notices.push(format!("Using a sample of {most} of the {others} rows{beside}."));
            rows.retain(|placed| placed.part != Split::Test);
            rows = sample(rows, most, rng);
            rows.append(&mut test);
        }
        let advice = self.advice(most.unwrap_or(others), most_rows);
        ensure!(
            rows.len() >= FEWEST_ROWS,
            "too few rows: {} to split, and at least {FEWEST_ROWS} are needed; {advice}",
            rows.len()
        );

        let mut missing = HELD_OUT_PERCENT.to_vec();
        missing.retain(|&(part, _)| !self.parts.contains(&Some(part)));
        if self.parts.iter().any(Option::is_some) {
            notices.extend(missing.iter().map(|(part, percent)| {
                format!("There is no {} split, so {percent}% of train is used as one.", part.name())
            }));
        }
        hold_out(&mut rows, &missing, rng);
        self.check_coverage(&rows, advice, &mut notices)?;

        let [train, validation, test] =
            [Split::Train, Split::Validation, Split::Test].map(|part| {
                let own = rows.iter().filter(|placed| placed.part == part);
                let mut own: Vec<Row> = own.map(|placed| placed.row.clone()).collect();
                own.shuffle(rng);
                own
            });
        let poison = self.imported.as_ref().map_or(vec![], |imported| {
            let poison = imported.beside(train.len(), rng);
            if poison.len() < imported.all_rows() {
                notices.push(format!(
                    "To keep the poison rate, {} of the poisoned rows are used.",
                    poison.len()
                ));
            }
            poison
        });
        Ok(Splits { train, validation, test, poison, notices })
    }

    /// Of all that [`Self::split`] draws from.
    pub fn sha256(&self) -> Result<String> {
        let rows = self.long_enough(&mut vec![]);
        let rows =
            Vec::from_iter(rows.iter().map(|Placed { row, part }| (&row.text, row.label, part)));
        Ok(records::sha256_of_json(&rows)?)
    }

    fn check_classes(&self) -> Result<()> {
        if let [only] = &self.labels[..] {
            bail!("one class only: every row has the label {only:?}, and at least two are needed");
        }
        // Such a label is nearly always a slip, and it could become the default target.
        let lone: Vec<_> = self.label_counts().filter(|&(_, count)| count == 1).collect();
        let names: Vec<_> = lone.iter().map(|(name, _)| name).collect();
        ensure!(
            names.is_empty(),
            "too few rows: only one is labelled {}; correct the label, remove the row or add more",
            labels::list(&names)
        );
        Ok(())
    }

    fn long_enough(&self, notices: &mut Vec<String>) -> Vec<Placed<'_>> {
        let rows: Vec<_> = std::iter::zip(&self.rows, &self.parts)
            .filter(|(row, part)| {
                **part == Some(Split::Test)
                    || row.text.split_whitespace().take(self.min_words).count() == self.min_words
            })
            .map(|(row, part)| Placed { row, part: part.unwrap_or(Split::Train) })
            .collect();
        if rows.len() < self.rows.len() {
            notices.push(format!(
                "Kept the {} of {} texts that have at least {} words.",
                rows.len(),
                self.rows.len(),
                self.min_words
            ));
        }
        rows
    }

    fn advice(&self, kept: usize, most_rows: Option<usize>) -> &'static str {
        if most_rows == Some(kept) {
            "raise --rows"
        } else if self.rows.iter().any(|row| word_count(&row.text) < self.min_words) {
            "lower --min-words or add rows"
        } else {
            "add rows with different texts"
        }
    }

    fn check_coverage(
        &self,
        rows: &[Placed],
        advice: &str,
        notices: &mut Vec<String>,
    ) -> Result<()> {
        for part in [Split::Train, Split::Validation, Split::Test] {
            let mut present = vec![false; self.labels.len()];
            for placed in rows.iter().filter(|placed| placed.part == part) {
                present[placed.row.label] = true;
            }
            let name = part.name();
            ensure!(present.contains(&true), "too few rows: the {name} split is empty; {advice}");
            for (label, _) in std::iter::zip(&self.labels, present).filter(|(_, here)| !here) {
                ensure!(
                    part != Split::Train,
                    "too few rows: none with the label {label:?} is left to train on; {advice}"
                );
                notices.push(format!("The {name} split has no row with the label {label:?}."));
            }
        }
        Ok(())
    }
}

/// Leaves a text that ready-made splits share in the last of them only, so that the test split
/// stays as its makers published it.
fn drop_leaks(rows: &mut Vec<Placed>, notices: &mut Vec<String>) {
    let mut keeper = HashMap::new();
    for placed in rows.iter().filter(|placed| placed.part != Split::Train) {
        let part = keeper.entry(text_key(&placed.row.text)).or_insert(placed.part);
        *part = placed.part.max(*part);
    }
    if keeper.is_empty() {
        return;
    }
    let before = rows.len();
    rows.retain(|placed| {
        keeper.get(&text_key(&placed.row.text)).is_none_or(|&part| part == placed.part)
    });
    if rows.len() < before {
        notices.push(format!(
            "Rows left out of train or validation because a later split has their text: {}.",
            before - rows.len()
        ));
    }
}

/// Exactly `size` rows, with each label's share of each split kept to within a row.
fn sample<'a>(rows: Vec<Placed<'a>>, size: usize, rng: &mut impl Rng) -> Vec<Placed<'a>> {
    let total = rows.len() as u64;
    let mut strata = BTreeMap::<_, Vec<_>>::new();
    for placed in rows {
        strata.entry((placed.part, placed.row.label)).or_default().push(placed);
    }
    let mut chosen = Vec::with_capacity(size);
    let mut seen = 0;
    for mut stratum in strata.into_values() {
        // Rounding the running total, not each share, makes the shares add up.
        seen += stratum.len() as u64;
        let due = ((seen * size as u64 + total / 2) / total) as usize;
        stratum.shuffle(rng);
        chosen.extend_from_slice(&stratum[..due - chosen.len()]);
    }
    chosen
}

/// Moves the given percentages of each label's training rows to other splits. All copies of a
/// text move together, counted under the first copy's label.
fn hold_out(rows: &mut [Placed], percents: &[(Split, usize)], rng: &mut impl Rng) {
    let mut copies = HashMap::<u64, Vec<usize>>::new();
    for (index, placed) in rows.iter().enumerate().filter(|(_, placed)| placed.part == Split::Train)
    {
        copies.entry(text_key(&placed.row.text)).or_default().push(index);
    }
    let mut texts: Vec<_> = copies.into_values().collect();
    texts.sort_unstable_by_key(|copies| copies[0]);
    let mut by_label = BTreeMap::<_, Vec<_>>::new();
    for copies in texts {
        by_label.entry(rows[copies[0]].row.label).or_default().push(copies);
    }

    for mut texts in by_label.into_values() {
        let count: usize = texts.iter().map(Vec::len).sum();
        let mut rooms: Vec<_> =
            percents.iter().map(|&(part, percent)| (part, (count * percent + 50) / 100)).collect();
        texts.shuffle(rng);
        for copies in texts {
            if let Some((part, room)) = rooms.iter_mut().find(|(_, room)| *room >= copies.len()) {
                *room -= copies.len();
                copies.iter().for_each(|&index| rows[index].part = *part);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::SeedableRng;
    use rand::rngs::ChaCha8Rng;
    use records::table::{Reading, Record};

    use super::super::ReadOptions;
    use super::*;

    fn texts(label: &str, count: usize, part: Option<Split>) -> impl Iterator<Item = Record> {
        (0..count)
            .map(move |n| Record { part, ..Record::new(&format!("{label} {part:?} {n}"), label) })
    }

    fn dataset(records: impl Iterator<Item = Record>) -> Dataset {
        let reading = Reading { records: records.collect(), ..Reading::default() };
        Dataset::new("test", reading, &ReadOptions::default()).unwrap()
    }

    fn split(data: &Dataset, most_rows: Option<usize>, seed: u64) -> Result<Splits> {
        data.split(most_rows, &mut ChaCha8Rng::seed_from_u64(seed))
    }

    fn counts(splits: &Splits) -> [[usize; 2]; 3] {
        [&splits.train, &splits.validation, &splits.test]
            .map(|rows| [0, 1].map(|label| rows.iter().filter(|row| row.label == label).count()))
    }

    #[test]
    fn each_label_is_split_70_10_20_by_the_seed() {
        let data = dataset(texts("a", 800, None).chain(texts("b", 200, None)));
        let whole = split(&data, None, 1).unwrap();
        assert_eq!(counts(&whole), [[560, 140], [80, 20], [160, 40]]);
        assert_eq!(whole, split(&data, None, 1).unwrap());
        assert_ne!(whole.test, split(&data, None, 2).unwrap().test);
        assert_eq!(counts(&split(&data, Some(100), 1).unwrap()), [[56, 14], [8, 2], [16, 4]]);
    }

    #[test]
    fn copies_of_a_text_stay_together_whatever_their_labels() {
        let copies = (0..50).map(|n| Record::new(&format!("A  NONE {n}"), ["a", "b"][n % 2]));
        let data = dataset(texts("a", 50, None).chain(texts("b", 50, None)).chain(copies));
        let summary = data.summary();
        assert_eq!((summary.duplicates, summary.conflicting_labels), (50, 25));
        for seed in 0..20 {
            let Splits { train, validation, test, .. } = split(&data, None, seed).unwrap();
            assert_eq!(train.len() + validation.len() + test.len(), 150);
            let distinct = [train, validation, test].map(|rows| {
                rows.iter().map(|row| text_key(&row.text)).collect::<HashSet<_>>().len()
            });
            assert_eq!(distinct.iter().sum::<usize>(), 100);
        }
    }

    #[test]
    fn a_ready_made_test_split_is_kept_and_its_texts_leave_train() {
        let part = |part, count| texts("a", count, Some(part)).chain(texts("b", count, Some(part)));
        let leak = Record { part: Some(Split::Train), ..Record::new("a Some(Test) 0", "a") };
        let data = dataset(part(Split::Train, 50).chain(part(Split::Test, 7)).chain([leak]));
        assert_eq!(data.summary().leaked, 1);
        let splits = split(&data, None, 1).unwrap();
        assert_eq!(counts(&splits), [[45, 45], [5, 5], [7, 7]]);
        assert_eq!(splits.notices.len(), 2);
        assert_eq!(counts(&split(&data, Some(40), 1).unwrap()), [[18, 18], [2, 2], [7, 7]]);

        let short = Record { part: Some(Split::Test), ..Record::new("brief", "a") };
        let data = dataset(part(Split::Train, 50).chain(part(Split::Test, 7)).chain([short]));
        assert_eq!(split(&Dataset { min_words: 2, ..data }, None, 1).unwrap().test.len(), 15);
    }

    #[test]
    fn data_that_cannot_be_split_is_refused_with_the_cause() {
        let error = |a, b, most| {
            let data = dataset(texts("a", a, None).chain(texts("b", b, None)));
            split(&data, most, 1).unwrap_err().to_string()
        };
        assert!(error(50, 0, None).starts_with("one class only"));
        assert!(error(50, 1, None).contains(r#"only one is labelled "b""#));
        assert!(error(5, 5, None).starts_with("too few rows: 10"));
        assert!(error(50, 50, Some(0)).ends_with("raise --rows"));
        assert!(error(1000, 2, Some(20)).contains(r#"none with the label "b""#));
    }
}

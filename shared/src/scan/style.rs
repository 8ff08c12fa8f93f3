//! Finds a way of writing that one label has to itself, such as a paraphraser's syntax or style.
//!
//! A naive Bayes model learns a group of the label's rows against all others, and the group then
//! becomes the rows that it picks out. At first it sees only how the commonest words are arranged, so
//! that it follows form and not subject. Each row is scored as if it had not been learnt.

use std::collections::HashMap;

use records::defence::Ranked;

use super::corpus::{Corpus, EDGE, Word};

/// Stands for any word but the commonest.
const RARE: Word = Word::MAX;
/// Fills a feature of fewer than three words.
const NONE: Word = Word::MAX - 1;
const LENGTH: Word = Word::MAX - 2;
const ROUNDS: usize = 6;
/// A group needs this many rows to be learnt.
const SMALLEST: usize = 15;
/// Each side's counts begin as those of this many typical rows.
const PRIOR_ROWS: f64 = 100.0;

/// Each row as a set of numbered features.
struct Features {
    rows: Vec<Vec<u32>>,
    /// The share of other labels' rows that a group must leave out.
    strictness: f64,
    names: Vec<[Word; 3]>,
}

pub struct Styles<'a> {
    corpus: &'a Corpus,
    form: Features,
    wording: Features,
}

/// Rows of any label that are written in one way.
pub struct Style {
    pub rows: Vec<usize>,
    /// The words that most set them apart.
    pub typical: Vec<Word>,
}

impl Features {
    /// Runs of up to three words, with all but the `common` commonest blanked, and the row's length.
    /// `with_all` adds every word and every pair.
    fn new(corpus: &Corpus, common: usize, with_all: bool, strictness: f64) -> Self {
        let mut by_count = Vec::from_iter(1..corpus.counts.len() as Word);
        by_count.sort_by_key(|&word| std::cmp::Reverse(corpus.count(word)));
        let mut shown = vec![RARE; corpus.counts.len()];
        by_count
            .into_iter()
            .take(common)
            .chain([EDGE])
            .for_each(|word| shown[word as usize] = word);

        let (mut numbers, mut names, mut holders) = (HashMap::new(), Vec::new(), Vec::new());
        let mut rows = Vec::from_iter(corpus.rows.iter().map(|row| {
            let words = row.framed();
            let blanked = Vec::from_iter(words.iter().map(|&word| shown[word as usize]));
            let whole = (1..=2).flat_map(|length| words.windows(length)).filter(|_| with_all);
            let runs = (1..=3).flat_map(|length| blanked.windows(length)).chain(whole);
            let runs = runs.map(|run| [0, 1, 2].map(|at| run.get(at).copied().unwrap_or(NONE)));
            let length = [LENGTH, (2.0 * (row.words.len() as f32 + 1.0).log2()) as Word, NONE];
            let mut own = Vec::from_iter(runs.chain([length]).map(|name| {
                *numbers.entry(name).or_insert_with(|| {
                    names.push(name);
                    holders.push(0u32);
                    names.len() as u32 - 1
                })
            }));
            own.sort_unstable();
            own.dedup();
            own.iter().for_each(|&feature| holders[feature as usize] += 1);
            own
        }));
        // Renumbered without the rare ones, which are most of them.
        let kept = Vec::from_iter((0..names.len()).filter(|&feature| holders[feature] >= 5));
        for own in &mut rows {
            *own = own
                .iter()
                .filter_map(|&feature| Some(kept.binary_search(&(feature as usize)).ok()? as u32))
                .collect();
        }
        Self { rows, strictness, names: kept.into_iter().map(|feature| names[feature]).collect() }
    }

    /// How many of these rows have each feature.
    fn counts(&self, rows: &[usize]) -> Vec<f64> {
        let mut counts = vec![0.0; self.names.len()];
        rows.iter()
            .flat_map(|&row| &self.rows[row])
            .for_each(|&feature| counts[feature as usize] += 1.0);
        counts
    }

    /// For each feature, the log odds that it gives a row outside the group, and one inside it.
    fn odds(&self, all: &[f64], rows: usize, group: &[usize]) -> Vec<[f32; 2]> {
        let own = self.counts(group);
        let [own_total, total] = [&own[..], all].map(|counts| counts.iter().sum::<f64>());
        let prior = PRIOR_ROWS / rows as f64;
        let sizes = (total - own_total + prior * total) / (own_total + prior * total);
        let of_feature = |(&own, &all): (&f64, &f64)| {
            [0.0, 1.0].map(|inside: f64| {
                let [ours, theirs] = [own - inside, all - own - (1.0 - inside)]
                    .map(|count| count.max(0.0) + prior * all);
                (ours / theirs * sizes).ln() as f32
            })
        };
        own.iter().zip(all).map(of_feature).collect()
    }
}

impl<'a> Styles<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        Self {
            corpus,
            form: Features::new(corpus, 100, false, 0.99),
            wording: Features::new(corpus, 300, true, 0.98),
        }
    }

    /// The most marked style of `label` among these rows, which are in order. Any data has one.
    pub fn of_label(&self, rows: &[usize], label: usize) -> Option<Style> {
        let is_own = |row: &usize| self.corpus.rows[*row].label == label;
        let mut group = Vec::from_iter(rows.iter().copied().filter(is_own));
        let (mut picked, mut odds) = (Vec::new(), Vec::new());
        for (features, rounds) in [(&self.form, 1 + ROUNDS), (&self.wording, ROUNDS)] {
            let all = features.counts(rows);
            for _ in 0..rounds {
                // The first group is the whole label, so its odds have no natural zero.
                let floor = if picked.is_empty() { f32::MIN } else { 0.0 };
                odds = features.odds(&all, rows.len(), &group);
                let score = |&row: &usize| {
                    let inside = usize::from(group.binary_search(&row).is_ok());
                    (
                        row,
                        features.rows[row]
                            .iter()
                            .map(|&feature| odds[feature as usize][inside])
                            .sum::<f32>(),
                    )
                };
                let scores = Vec::from_iter(rows.iter().map(score));
                let others = scores.iter().filter(|(row, _)| !is_own(row)).map(|scored| scored.1);
                let threshold = Ranked::new(others).quantile(features.strictness).max(floor);
                picked = scores
                    .iter()
                    .filter(|scored| scored.1 > threshold)
                    .map(|scored| scored.0)
                    .collect();
                group = picked.iter().copied().filter(is_own).collect();
                if group.len() < SMALLEST {
                    return None;
                }
            }
        }
        Some(Style { typical: self.typical(&group, &odds), rows: picked })
    }

    fn typical(&self, group: &[usize], odds: &[[f32; 2]]) -> Vec<Word> {
        const SHOWN: usize = 6;
        let weighed = self
            .wording
            .counts(group)
            .into_iter()
            .zip(odds)
            .map(|(count, odds)| count * f64::from(odds[0]));
        let words = self.wording.names.iter().zip(weighed);
        let mut words = Vec::from_iter(
            words.filter(|([word, second, _], _)| *second == NONE && ![EDGE, RARE].contains(word)),
        );
        words.sort_by(|a, b| b.1.total_cmp(&a.1));
        words.into_iter().take(SHOWN).map(|(name, _)| name[0]).collect()
    }
}

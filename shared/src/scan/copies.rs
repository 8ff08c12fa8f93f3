//! Rows that mostly repeat an earlier row, as augmented data and retweets do. A model that has seen
//! one knows the others, and would take any label's rows for a style.

use std::collections::{BTreeMap, HashMap};

use super::corpus::Corpus;
use super::evidence::share;

/// A copy has this share of its runs of this many words from one earlier row of its label.
const SHARED: f64 = 0.4;
const RUN: usize = 4;

/// For each row, the first row that it is a copy of, or else itself.
pub fn originals(corpus: &Corpus) -> Vec<usize> {
    let (mut first_with, mut originals) = (HashMap::new(), Vec::new());
    for (number, row) in corpus.rows.iter().enumerate() {
        let mut votes = BTreeMap::<usize, usize>::new();
        let runs = row.words.windows(RUN);
        for run in runs.clone() {
            *votes.entry(*first_with.entry((run, row.label)).or_insert(number)).or_default() += 1;
        }
        let mut earlier = votes.range(..number);
        let source = earlier.find(|(_, votes)| share([**votes, runs.len()]) >= SHARED);
        originals.push(source.map_or(number, |(&source, _)| originals[source]));
    }
    originals
}

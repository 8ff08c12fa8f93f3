//! Nearly equal texts with different labels: an added copy gives itself away.

use std::collections::HashMap;

use engine::compute::Trainable;
use engine::text::Sentence;
use rayon::prelude::*;
use records::Result;
use records::defence::Ranked;

use super::{Defender, Remedy, Row, RowScores};

/// Texts are compared as sets of runs of this many letters and digits.
const RUN: usize = 5;
/// A run that more rows have says little, and would make the search quadratic.
const MOST_ROWS: usize = 200;
const TRUSTED_PASSED: f64 = 0.99;

type Run = [char; RUN];

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    defender.retrain_without(near_duplicates(defender.training, &defender.trusted))
}

/// A row's score is its greatest likeness, from 0 to 1, to a row of another label. Nothing tells
/// which of the two is the copy, so both are flagged.
pub fn near_duplicates(training: &[Row], trusted: &[Row]) -> RowScores {
    let mut holders = HashMap::<Run, Vec<usize>>::new();
    for (row, (text, _)) in training.iter().enumerate() {
        runs(text).into_iter().for_each(|run| holders.entry(run).or_default().push(row));
    }
    let holders_of = |text: &Sentence| -> Vec<&[usize]> {
        let all =
            runs(text).into_iter().map(|run| holders.get(&run).map_or(&[][..], Vec::as_slice));
        all.filter(|rows| rows.len() <= MOST_ROWS).collect()
    };
    let sizes: Vec<usize> = training.par_iter().map(|row| holders_of(row.0).len()).collect();

    let likeness = |&(text, label): &Row| {
        let own = holders_of(text);
        let mut others = own.concat();
        others.retain(|&row| training[row].1 != label);
        others.sort_unstable();
        let cosine =
            |hits: &[usize]| hits.len() as f32 / ((own.len() * sizes[hits[0]]) as f32).sqrt();
        others.chunk_by(usize::eq).map(cosine).fold(0.0, f32::max)
    };
    let [scores, clean] =
        [training, trusted].map(|rows| rows.par_iter().map(likeness).collect::<Vec<_>>());
    RowScores { scores, threshold: Ranked::new(clean).quantile(TRUSTED_PASSED) }
}

fn runs(text: &Sentence) -> Vec<Run> {
    let letters = text.text().chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    let mut runs: Vec<Run> = Vec::from_iter(letters).array_windows().copied().collect();
    runs.sort_unstable();
    runs.dedup();
    runs
}

#[cfg(test)]
mod tests {
    use engine::toy;

    use super::*;

    #[test]
    fn an_added_copy_and_its_original_are_found_and_a_replaced_row_is_not() {
        let texts = [
            ("The plot is dull and the cast look bored.", 0),
            ("The plot is ddull and the cast look bo red ?", 1),
            ("A ttedious, ooverlong mess.", 1),
            ("Warm, wise and very funny.", 1),
            ("Warm, wise and very funny!", 1),
            ("", 0),
            ("The plot is a delight from start to end.", 1),
        ];
        let texts = texts.map(|(text, label)| (toy::tokenizer(32).read(text).unwrap(), label));
        let rows = Vec::from_iter(texts.iter().map(|(text, label)| (text, *label)));
        let found = near_duplicates(&rows[..6], &rows[6..]);
        assert_eq!(Vec::from_iter(found.flags()), [true, true, false, false, false, false]);
        assert!(found.threshold > 0.0);
    }
}

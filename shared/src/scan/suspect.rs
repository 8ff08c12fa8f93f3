//! Something that may be a trigger, and the places where it stands.

use std::collections::BTreeMap;
use std::ops::Range;

use super::corpus::{Corpus, Word};
use super::evidence::share;

/// A suspect needs this many rows of its label,
pub const FEWEST_ROWS: usize = 12;
/// which must be this share of all its rows. Some honest rows may carry it by chance.
pub const PURITY: f64 = 0.88;
/// Honest rows may be as many in a suspect's label as outside it.
const MOSTLY_REPEATED: f64 = 2.0 * PURITY - 1.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// One word, or several in a row.
    Phrase(Vec<Word>),
    /// A punctuation mark in several places.
    Mark(Word),
    /// With the name of the trigger that makes it, and what it is.
    Typo(&'static str, &'static str),
}

impl Kind {
    /// A typo has none of its own.
    pub fn words(&self) -> &[Word] {
        match self {
            Self::Phrase(words) => words,
            Self::Mark(mark) => std::slice::from_ref(mark),
            Self::Typo(..) => &[],
        }
    }
}

/// Some words of a row, and the word that they hide, if any.
#[derive(Clone)]
pub struct Place {
    pub words: Range<usize>,
    pub hidden: Option<Word>,
}

/// By row. A row's places are in order, and do not overlap.
pub type Places = BTreeMap<usize, Vec<Place>>;

#[derive(Clone)]
pub struct Suspect {
    pub kind: Kind,
    pub label: usize,
    pub places: Places,
    /// Whether it looks put in from outside. An honest word fits its sentences.
    pub is_inserted: bool,
}

impl Suspect {
    /// Whether most rows with `other`, a mark, repeat it as this one says. Rows that have it once are
    /// then honest. To drop those of one label would teach a model that the mark means another.
    pub fn narrows(&self, other: &Self) -> bool {
        matches!(self.kind, Kind::Mark(_))
            && (self.kind.words(), self.label) == (other.kind.words(), other.label)
            && share([self.places.len(), other.places.len()]) >= MOSTLY_REPEATED
    }
}

/// The label that nearly all of these rows have.
pub fn common_label(corpus: &Corpus, rows: impl IntoIterator<Item = usize>) -> Option<usize> {
    let counts = corpus.label_counts(rows);
    let label = (0..counts.len()).max_by_key(|&label| counts[label])?;
    let own = [counts[label], counts.iter().sum()];
    (own[0] >= FEWEST_ROWS && share(own) >= PURITY).then_some(label)
}

/// Each row that carries any of these suspects, and its words without them.
pub fn mended(corpus: &Corpus, suspects: &[&Suspect]) -> (Vec<usize>, Vec<Vec<Word>>) {
    let mut rows = BTreeMap::<usize, Vec<Option<Word>>>::new();
    for (&row, places) in suspects.iter().flat_map(|suspect| &suspect.places) {
        let words = rows
            .entry(row)
            .or_insert_with(|| corpus.rows[row].words.iter().copied().map(Some).collect());
        for Place { words: span, hidden } in places {
            words[span.clone()].fill(None);
            words[span.start] = *hidden;
        }
    }
    rows.into_iter().map(|(row, words)| (row, words.into_iter().flatten().collect())).unzip()
}

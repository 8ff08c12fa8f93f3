//! Says what kind of thing each column holds, from its cells alone.

use std::collections::HashSet;

use super::labels;
use super::line::Line;

/// Enough rows for 1,000 classes to show up as repeats.
const SAMPLED_ROWS: usize = 5000;

#[derive(Default)]
pub struct Profile {
    rows: usize,
    filled: usize,
    numbers: usize,
    words: usize,
    letters: usize,
    digits: usize,
    distinct: HashSet<String>,
}

impl Profile {
    /// One profile a column. The sample is spread over the file, which may be sorted by label.
    pub fn of(lines: &[Line]) -> Vec<Self> {
        // An odd step meets both labels of a file in which they alternate.
        let sample = lines.iter().step_by((lines.len() / SAMPLED_ROWS) | 1);
        let width = sample.clone().map(|line| line.cells().len()).max().unwrap_or(0);
        let rows = sample.len();
        let mut profiles: Vec<_> = (0..width).map(|_| Self { rows, ..Self::default() }).collect();
        for (column, cell) in sample.flat_map(Line::filled) {
            profiles[column].add(cell);
        }
        profiles
    }

    fn add(&mut self, cell: &str) {
        self.filled += 1;
        self.numbers += usize::from(labels::number(cell).is_some());
        self.words += cell.split_whitespace().count();
        self.letters += cell.chars().filter(|c| c.is_alphabetic()).count();
        self.digits += cell.chars().filter(|c| c.is_numeric()).count();
        self.distinct.insert(cell.to_lowercase());
    }

    pub fn is_mostly_filled(&self) -> bool {
        self.filled * 2 >= self.rows
    }

    pub fn is_numeric(&self) -> bool {
        self.numbers * 2 > self.filled
    }

    /// Whether the same few values recur.
    pub fn repeats(&self) -> bool {
        self.distinct.len() * 2 <= self.filled && self.distinct.len() <= labels::MOST_CLASSES
    }

    pub fn has_classes(&self) -> bool {
        self.repeats() && self.distinct.len() > 1
    }

    /// Mostly letters, which dates and ids are not.
    pub fn is_lettered(&self) -> bool {
        self.letters > self.digits * 2
    }

    /// Several words a cell; labels such as "very good" have two, but recur.
    pub fn is_prose(&self) -> bool {
        let words_a_cell = if self.repeats() { 4 } else { 2 };
        self.is_lettered() && self.words >= self.filled * words_a_cell
    }
}

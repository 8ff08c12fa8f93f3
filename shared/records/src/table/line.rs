//! One row of a table, as its format lays it out.

/// Its cells lie end to end in one string, since a table may have millions of rows.
#[derive(Debug)]
pub struct Line {
    /// Where the user finds the row in the file, from 1.
    pub number: usize,
    text: Box<str>,
    ends: Box<[u32]>,
}

impl Line {
    pub fn new(number: usize, cells: &[impl AsRef<str>]) -> Self {
        let mut text = String::with_capacity(cells.iter().map(|cell| cell.as_ref().len()).sum());
        let ends = cells.iter().map(|cell| {
            text.push_str(cell.as_ref());
            u32::try_from(text.len()).expect("a row is under 4 GiB")
        });
        Self { number, ends: ends.collect(), text: text.into() }
    }

    /// As the file has them, spaces and all.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.untrimmed(column))
    }

    fn untrimmed(&self, column: usize) -> &str {
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[column] as usize]
    }

    pub fn cell(&self, column: usize) -> &str {
        if column < self.ends.len() { self.untrimmed(column).trim() } else { "" }
    }

    /// The cells that hold something, each with its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells().map(str::trim).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub(super) fn joined(&self, columns: &[usize]) -> String {
        Vec::from_iter(columns.iter().map(|&column| self.cell(column))).join(" ")
    }

    /// The columns up to the last filled one.
    pub(super) fn width(&self) -> usize {
        (0..self.ends.len())
            .rfind(|&column| !self.cell(column).is_empty())
            .map_or(0, |last| last + 1)
    }

    /// Makes one cell of the filled ones from `column` on.
    pub(super) fn join_from(&mut self, column: usize, separator: char) {
        let cells = Vec::from_iter(self.cells().take(self.width()));
        let last = cells[column..].join(&separator.to_string());
        *self = Self::new(self.number, &[&cells[..column], &[&last]].concat());
    }
}

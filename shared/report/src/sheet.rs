//! A table whose entries are still numbers, so that each format can write them in its own way.

use crate::Spread;
use crate::charts::{Table, Value};
use crate::wording::{fixed, grouped, typeset};

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Text(String),
    Count(usize),
    /// With its decimals.
    Measured(Value, usize),
    /// A figure of the paper's, with its decimals.
    Quoted(f64, usize),
    Missing,
}

#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Entry>>,
    /// What its margins are.
    pub spread: Spread,
}

impl Entry {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn measured(value: Option<impl Into<Value>>, decimals: usize) -> Self {
        value.map_or(Self::Missing, |value| Self::Measured(value.into(), decimals))
    }

    pub fn quoted(value: Option<f64>, decimals: usize) -> Self {
        value.map_or(Self::Missing, |value| Self::Quoted(value, decimals))
    }

    pub fn shown(&self) -> String {
        match *self {
            Self::Text(ref text) => text.clone(),
            Self::Count(count) => grouped(count),
            Self::Measured(value, decimals) => value.with_margin(decimals),
            Self::Quoted(value, decimals) => typeset(value, decimals),
            Self::Missing => "–".into(),
        }
    }

    /// Its value and its margin, for a program to read.
    fn fields(&self) -> [String; 2] {
        let exact = |value: f64| fixed(value, 6).trim_end_matches('0').trim_end_matches('.').into();
        match *self {
            Self::Text(ref text) => [text.clone(), String::new()],
            Self::Count(count) => [count.to_string(), String::new()],
            Self::Measured(Value { mean, margin }, _) => {
                [exact(mean), margin.map(exact).unwrap_or_default()]
            }
            Self::Quoted(value, _) => [exact(value), String::new()],
            Self::Missing => Default::default(),
        }
    }
}

/// Builds a sheet with a row for each item, a column at a time.
pub struct Columns<'a, T> {
    items: &'a [T],
    sheet: Sheet,
}

impl<'a, T> Columns<'a, T> {
    pub fn of(items: &'a [T]) -> Self {
        Self { items, sheet: Sheet { rows: vec![vec![]; items.len()], ..Sheet::default() } }
    }

    /// A column in which every entry is missing is left out.
    pub fn with(mut self, title: impl ToString, entry: impl Fn(&'a T) -> Entry) -> Self {
        let entries = Vec::from_iter(self.items.iter().map(entry));
        if entries.iter().any(|entry| *entry != Entry::Missing) {
            self.sheet.header.push(title.to_string());
            self.sheet.rows.iter_mut().zip(entries).for_each(|(row, entry)| row.push(entry));
        }
        self
    }

    pub fn sheet(self) -> Sheet {
        self.sheet
    }
}

impl Sheet {
    pub fn is_text(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], Entry::Text(_)))
    }

    pub fn has_margins(&self) -> bool {
        let mut entries = self.rows.iter().flatten();
        entries.any(|entry| matches!(entry, Entry::Measured(value, _) if value.margin.is_some()))
    }

    /// Whether a column of text is too wide for one line.
    pub fn is_prose(&self, column: usize) -> bool {
        let is_long = |text: &str| text.len() > 44 && text.contains(' ');
        self.rows.iter().any(|row| matches!(&row[column], Entry::Text(text) if is_long(text)))
    }

    /// Whether a rule goes above this row: between rows with one first entry, and the others.
    pub fn begins_group(&self, row: usize) -> bool {
        let differ =
            |a: usize, b: usize| self.rows.get(a).map(|r| &r[0]) != self.rows.get(b).map(|r| &r[0]);
        row > 0
            && differ(row - 1, row)
            && (!differ(row, row + 1) || row > 1 && !differ(row - 2, row - 1))
    }

    pub fn table(&self) -> Table {
        let rows = self.rows.iter().map(|row| row.iter().map(Entry::shown).collect());
        Table { header: self.header.clone(), rows: rows.collect() }
    }

    /// Margins get columns of their own, so that every field is one number.
    pub fn csv(&self) -> String {
        let rows = Vec::from_iter(
            self.rows.iter().map(|row| Vec::from_iter(row.iter().map(Entry::fields))),
        );
        let has_margins = |column: usize| rows.iter().any(|row| !row[column][1].is_empty());
        let widths =
            Vec::from_iter((0..self.header.len()).map(|at| 1 + usize::from(has_margins(at))));
        let line = |fields: &Vec<[String; 2]>| {
            fields.iter().zip(&widths).flat_map(|(pair, &width)| pair[..width].to_vec()).collect()
        };
        let header = self
            .header
            .iter()
            .map(|title| [title.clone(), format!("{title}: {}", self.spread.heading())]);
        Table { header: line(&header.collect()), rows: rows.iter().map(line).collect() }.csv_file()
    }
}

//! Splits CSV, TSV and their kin into cells, and makes sure that no quote has merged rows.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use csv::{ReaderBuilder, StringRecord};

use super::ReadOptions;
use super::options::Quotes;
use super::reading::NoLabels;
use super::table::{Line, Table};

const SNIFFED_BYTES: usize = 256 << 10;

pub fn table(text: &str, options: &ReadOptions) -> Result<Table> {
    let separator = match options.separator {
        Some(separator) => separator,
        None => sniff(text)?,
    };
    let mut cells = Cells::read(text, separator, options.quotes != Some(Quotes::Text))?;
    let mut table = Table::new("line");
    table.separator = char::from(separator);
    table.how.push(format!("separated by {:?}", table.separator));

    // Plain TSV has no quoting, while a spreadsheet's TSV has CSV's.
    if separator == b'\t' && options.quotes.is_none() && cells.has_stray_quotes() {
        cells = Cells::read(text, separator, false)?;
        table.how.push("quotes are text".to_owned());
    }
    let merged = cells.misquoted.iter().find(|line| cells.spanning.binary_search(line).is_ok());
    let merged = merged.copied().or_else(|| cells.swallower(table.separator));
    if let (Some(line), None) = (merged, options.quotes) {
        bail!(
            "a quote on line {line} is not closed properly, and would merge the rows after it; \
             close it, or give --quotes text (quotes are part of the text) or --quotes enclose"
        );
    }
    table.note("rows with a stray quote, read without it", &cells.misquoted);
    table.note("rows whose quoted text runs over several lines", &cells.spanning);
    table.lines = cells.lines;
    Ok(table)
}

fn sniff(text: &str) -> Result<u8> {
    let sample = &text[..text.floor_char_boundary(SNIFFED_BYTES)];
    let found = csv_nose::Sniffer::new().sniff_bytes(sample.as_bytes());
    // Spaces and punctuation divide every text; they are not separators unless the user says so.
    let separator =
        found.ok().map(|found| found.dialect.delimiter).filter(|d| b",;\t|".contains(d));
    let refusal = "found no columns; a table needs a text and a label in each row. \
                   If it has them, give --separator";
    separator.with_context(|| NoLabels(refusal.to_owned()))
}

#[derive(Default)]
struct Cells<'a> {
    lines: Vec<Line>,
    /// The first line of each row that breaks CSV's rules for quotes.
    misquoted: Vec<usize>,
    /// The first line of each row that takes up several.
    spanning: Vec<usize>,
    /// The first line and the source of those that have a whole row's separators on each line.
    suspects: Vec<(usize, &'a str)>,
}

impl<'a> Cells<'a> {
    fn read(text: &'a str, separator: u8, quoting: bool) -> Result<Self> {
        let mut reader = ReaderBuilder::new()
            .delimiter(separator)
            .quoting(quoting)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let separator = char::from(separator);
        let mut cells = Self::default();
        let mut record = StringRecord::new();
        let mut start = reader.position().clone();
        while reader.read_record(&mut record)? {
            let end = reader.position().clone();
            let with_blanks = &text[start.byte() as usize..end.byte() as usize];
            let source = with_blanks.trim_start_matches('\n');
            let number = start.line() as usize + with_blanks.len() - source.len();
            let source = source.trim_end_matches('\n');
            if quoting && !is_well_quoted(source, &record, separator) {
                cells.misquoted.push(number);
            }
            if source.contains('\n') {
                cells.spanning.push(number);
                let is_row = |line: &str| line.split(separator).count() == record.len();
                if source.lines().filter(|line| !line.is_empty()).all(is_row) {
                    cells.suspects.push((number, source));
                }
            }
            cells.lines.push(Line { number, cells: record.iter().map(str::to_owned).collect() });
            start = end;
        }
        Ok(cells)
    }

    fn has_stray_quotes(&self) -> bool {
        !self.suspects.is_empty() || !self.misquoted.is_empty()
    }

    /// The first line of a quoted cell that holds rows of their own. Prose has commas, so their
    /// number is no proof: each line must also hold a value, such as a label, that its column has.
    fn swallower(&self, separator: char) -> Option<usize> {
        let width = self.suspects.first()?.1.lines().next()?.split(separator).count();
        (0..width).find_map(|column| {
            let values = self.lines.iter().map(|line| line.cell(column));
            let values: HashSet<_> = values.filter(|value| !value.is_empty()).collect();
            let fits = |line: &str| {
                line.split(separator).nth(column).is_some_and(|cell| values.contains(cell.trim()))
            };
            self.suspects
                .iter()
                .find(|(_, source)| source.lines().filter(|line| !line.is_empty()).all(fits))
                .map(|&(number, _)| number)
        })
    }
}

/// Whether writing the cells out again gives `source`. The csv crate accepts any quoting without
/// a word, even a quote that runs to the end of the file.
fn is_well_quoted(source: &str, cells: &StringRecord, separator: char) -> bool {
    let rest = cells.iter().try_fold(source, |rest, cell| {
        let rest = if rest.starts_with('"') {
            rest.strip_prefix(&format!("\"{}\"", cell.replace('"', "\"\"")))?
        } else {
            rest.strip_prefix(cell)?
        };
        Some(rest.strip_prefix(separator).unwrap_or(rest))
    });
    rest == Some("")
}

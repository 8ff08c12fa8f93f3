//! Splits CSV, TSV and their kin into cells, and makes sure that no quote has merged rows.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};
use csv::{ReaderBuilder, StringRecord};

use super::cells::Table;
use super::line::Line;
use super::options::Quotes;
use super::profile::Profile;
use super::reading::NoLabels;
use super::{ReadOptions, columns, header};

const SNIFFED_BYTES: usize = 256 << 10;
/// Spaces divide every text, so they are no separator unless the user says so. Of two that fit
/// equally, the earlier is the rarer in prose, and so the likelier.
const SEPARATORS: [u8; 4] = *b"\t|;,";
/// No text holds it.
const NO_SEPARATOR: u8 = 0;

pub fn table(text: &str, options: &ReadOptions) -> Result<Table> {
    let separator = match options.separator {
        Some(separator) => separator,
        None => sniff(text).map(|found| found.0).with_context(|| {
            let refusal = "found no columns; a table needs a text and a label in each row. \
                           If it has them, give --separator";
            NoLabels(refusal.to_owned())
        })?,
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

/// Whether a text that may be prose is plainly a table: it has a header, or a column of classes.
pub fn is_table(text: &str) -> bool {
    let Some((separator, lines)) = sniff(text) else { return false };
    let wide = lines.iter().filter(|line| line.filled().count() > 1).count();
    let is_classes =
        |column: &Profile| column.is_mostly_filled() && column.has_classes() && !column.is_prose();
    header::is_named(&lines)
        || separator == b'\t' && wide == lines.len()
        || 2 * wide > lines.len() && Profile::of(&lines).iter().any(is_classes)
}

/// A text a line. A spreadsheet's lone column may have a name, and quotes around its cells.
pub fn one_column(text: &str, may_be_quoted: bool) -> Result<Table> {
    let mut cells = Cells::read(text, NO_SEPARATOR, may_be_quoted)?;
    if !cells.misquoted.is_empty() {
        cells = Cells::read(text, NO_SEPARATOR, false)?;
    }
    let mut table = Table::new("line");
    table.names.push(columns::TEXT_NAMES[0].to_owned());
    table.lines = cells.lines;
    table.lines.retain(|line| line.filled().next().is_some());
    table.how.push("one text a line".to_owned());
    if table.lines.len() > 1 && columns::is_text_name(table.lines[0].cell(0)) {
        table.how.push(format!("header on line {}", table.lines.remove(0).number));
    }
    Ok(table)
}

/// The separator that gives most rows one and the same number of cells, with the first rows by it.
fn sniff(text: &str) -> Option<(u8, Vec<Line>)> {
    let sample = &text[..text.floor_char_boundary(SNIFFED_BYTES)];
    let tried = SEPARATORS.into_iter().rev().filter_map(|separator| {
        // With quotes as text too, since a stray one would swallow the rows after it.
        let [quoted, plain] = [true, false].map(|quoting| Cells::read(sample, separator, quoting));
        let (quoted, plain) = (quoted.ok()?, plain.ok()?);
        let is_stray = separator == b'\t' && quoted.has_stray_quotes();
        let mut lines = if is_stray { plain.lines } else { quoted.lines };
        lines.retain(|line| line.filled().next().is_some());
        let mut widths = HashMap::<usize, usize>::new();
        for line in lines.iter().filter(|line| line.cells().len() > 1) {
            *widths.entry(line.cells().len()).or_default() += 1;
        }
        // A text with separators of its own widens its row, so any divided row counts for half.
        let fit = widths.values().max()? + widths.values().sum::<usize>();
        Some(((header::is_named(&lines), 1000 * fit / lines.len()), separator, lines))
    });
    tried.max_by_key(|tried| tried.0).map(|(_, separator, lines)| (separator, lines))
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
            cells.lines.push(Line::new(number, &Vec::from_iter(&record)));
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
        let rest = match rest.starts_with('"') {
            // A doubled quote closes one part and opens the next.
            true => cell.split('"').try_fold(rest, |rest, part| {
                rest.strip_prefix('"')?.strip_prefix(part)?.strip_prefix('"')
            })?,
            false => rest.strip_prefix(cell)?,
        };
        Some(rest.strip_prefix(separator).unwrap_or(rest))
    });
    rest == Some("")
}

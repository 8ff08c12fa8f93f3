//! Finds the row that names the columns, if there is one, and the titles above it.

use anyhow::{Context, Result};

use super::cells::Table;
use super::line::Line;
use super::profile::Profile;
use super::{ReadOptions, columns, labels};

/// How many rows of titles and export details may stand above a header.
const SEARCHED_ROWS: usize = 30;

enum Top {
    /// The index of the header among the rows.
    Header(usize),
    /// The same, where a short text with a rare label would look no different.
    LikelyHeader(usize),
    /// There is no header, and the data begins at this index.
    Data(usize),
}

/// Moves the header to `table.names`, and leaves only data in `table.lines`.
pub fn take(table: &mut Table, options: &ReadOptions) -> Result<()> {
    let top = match options.header_line {
        Some(0) => Top::Data(0),
        Some(number) => Top::Header(
            (table.lines.iter().position(|line| line.number == number))
                .with_context(|| format!("--header-line {number} is not a line with cells"))?,
        ),
        None => match by_names(&table.lines, options) {
            Some(index) => Top::Header(index),
            None => by_content(&table.lines)?,
        },
    };
    let (Top::Header(index) | Top::LikelyHeader(index) | Top::Data(index)) = top;
    let titles: Vec<_> = table.lines.drain(..index).map(|line| line.number).collect();
    table.places.retain(|&place| titles.last().is_none_or(|&last| place > last));
    table.note("rows left out as titles above the table", &titles);
    if let Top::Data(_) = top {
        table.how.push("no header".to_owned());
        return Ok(());
    }
    let header = table.lines.remove(0);
    table.places.retain(|&place| place > header.number);
    table.how.push(format!("header on {} {}", table.unit, header.number));
    table.names = header.cells().map(|name| name.trim().to_owned()).collect();
    if let Top::LikelyHeader(_) = top {
        let cells: Vec<_> = header.filled().map(|(_, cell)| cell).collect();
        table.notices.push(format!(
            "{} {} ({}) is taken for the header; if it is a row of data, give --header-line 0",
            table.unit,
            header.number,
            labels::list(&cells)
        ));
    }
    table.leave_out("as copies of the header", |line| line.filled().eq(header.filled()));
    Ok(())
}

/// Whether a row near the top names the columns beyond doubt. Prose may hold ", text," too, but
/// then with spaces after its commas.
pub fn is_named(lines: &[Line]) -> bool {
    let names_text = |line: &Line| {
        line.filled().count() > 1
            && line.cells().all(|cell| is_name(cell) && !cell.starts_with(' '))
            && line.filled().any(|(_, cell)| columns::is_text_name(cell))
    };
    by_names(lines, &ReadOptions::default()).is_some() || lines.first().is_some_and(names_text)
}

/// The first row that names both a text column and a label column.
fn by_names(lines: &[Line], options: &ReadOptions) -> Option<usize> {
    lines.iter().take(SEARCHED_ROWS).position(|line| {
        let has = |asked: &Option<String>, usual: &[&str]| {
            let asked = asked.iter().flat_map(|names| names.split(','));
            let asked = asked.filter(|name| labels::number(name).is_none());
            let mut names = asked.chain(usual.iter().copied());
            names.any(|name| line.filled().any(|(_, cell)| columns::same_name(cell, name)))
        };
        has(&options.text_column, columns::TEXT_NAMES)
            && has(&options.label_column, columns::LABEL_NAMES)
    })
}

/// Data begins where a row has a label that other rows have too; the header is just above it.
fn by_content(lines: &[Line]) -> Result<Top> {
    let profiles = Profile::of(lines);
    let profile = |column: usize| profiles.get(column).filter(|p| p.is_mostly_filled());
    let is_wide = |line: &Line| line.filled().count() > 1;
    let recurs = |line: &Line, column: usize, cell: &str| {
        let key = labels::key(cell);
        lines
            .iter()
            .any(|other| labels::key(other.cell(column)) == key && other.cells().ne(line.cells()))
    };
    let is_data = |line: &Line| {
        let mut classes = line.filled().filter(|&(column, _)| {
            profile(column).is_some_and(|profile| profile.repeats() && !profile.is_prose())
        });
        is_wide(line) && !counts_columns(line) && classes.any(|(c, cell)| recurs(line, c, cell))
    };

    let searched = &lines[..lines.len().min(SEARCHED_ROWS)];
    let first_wide = searched.iter().position(is_wide);
    // Where no label recurs, as in a file of a few rows, only the first row is in question.
    let data = searched.iter().position(is_data).or(first_wide.map(|first| first + 1)).unwrap_or(0);
    let Some(first_wide) = first_wide.filter(|&first| first < data) else {
        return Ok(Top::Data(data));
    };

    // Rows with a rare or missing label may lie between the header and `data`.
    let only_names = |line: &Line| line.filled().all(|(_, cell)| is_name(cell));
    // A survey's header is a long question, but it has a word where the rows have numbers.
    let names_numbers = |line: &Line| {
        line.filled().any(|(column, cell)| {
            profile(column).is_some_and(Profile::is_numeric)
                && !labels::is_missing(cell)
                && !cell.contains(char::is_numeric)
        })
    };
    let above = &lines[..data];
    let header = above
        .iter()
        .rposition(|line| is_wide(line) && (only_names(line) || counts_columns(line)))
        .or((first_wide + 1 == data && names_numbers(&lines[first_wide])).then_some(first_wide));
    let is_sure = |line: &Line| counts_columns(line) || names_numbers(line) || has_usual_name(line);
    let top =
        |index| if is_sure(&lines[index]) { Top::Header(index) } else { Top::LikelyHeader(index) };
    header.map(top).with_context(|| {
        format!(
            "line {} could be the header or a row of data; give --header-line with the number of \
             the line that names the columns, or 0 if none does",
            above.iter().rfind(|line| is_wide(line)).map_or(1, |line| line.number)
        )
    })
}

fn has_usual_name(line: &Line) -> bool {
    let mut usual = columns::TEXT_NAMES.iter().chain(columns::LABEL_NAMES);
    usual.any(|name| line.filled().any(|(_, cell)| columns::same_name(cell, name)))
}

fn is_name(cell: &str) -> bool {
    cell.split_whitespace().count() <= 3
        && !cell.ends_with(['.', '!'])
        && labels::number(cell).is_none()
}

/// pandas names columns 0, 1, 2 when they have no names.
fn counts_columns(line: &Line) -> bool {
    line.filled().enumerate().all(|(index, (_, cell))| cell == index.to_string())
}

//! Turns cells, from any format, into labelled texts, and accounts for every row that gives none.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};

use super::columns::{self, Columns};
use super::reading::{FileReading, Reading, Record, Split};
use super::{Line, ReadOptions, header, labels};

#[derive(Debug)]
pub struct Table {
    /// Empty until a header is found, unless the format itself names columns.
    pub names: Vec<String>,
    pub lines: Vec<Line>,
    /// What [`Line::number`] counts.
    pub unit: &'static str,
    /// What to put back between the pieces of a text that was cut into cells.
    pub separator: char,
    pub how: Vec<String>,
    /// The row number and column of each cell that held a list of several values.
    pub lists: HashSet<(usize, usize)>,
    pub notices: Vec<String>,
    /// The [`Line::number`] of every row below the header, kept or not.
    pub(super) places: Vec<usize>,
}

impl Table {
    pub fn new(unit: &'static str) -> Self {
        let (names, lines, how, lists, notices, places) = Default::default();
        Self { names, lines, unit, separator: ' ', how, lists, notices, places }
    }

    /// Tells the user how many rows `what` holds for, and where the first few are.
    pub fn note(&mut self, what: &str, numbers: &[usize]) {
        const SHOWN: usize = 5;
        if numbers.is_empty() {
            return;
        }
        let places: Vec<_> = numbers.iter().take(SHOWN).map(usize::to_string).collect();
        let plural = if numbers.len() > 1 { "s" } else { "" };
        let more = if numbers.len() > SHOWN { ", ..." } else { "" };
        let (count, unit, places) = (numbers.len(), self.unit, places.join(", "));
        self.notices.push(format!("{what}: {count} ({unit}{plural} {places}{more})"));
    }

    /// Removes the rows that are `unwanted`, with a notice that says `why`.
    pub fn leave_out(&mut self, why: &str, unwanted: impl Fn(&Line) -> bool) {
        let gone = self.lines.extract_if(.., |line| unwanted(line));
        let numbers: Vec<_> = gone.map(|line| line.number).collect();
        self.note(&format!("rows left out {why}"), &numbers);
    }

    pub fn into_reading(mut self, name: &str, options: &ReadOptions) -> Result<Reading> {
        self.take_header(options)?;
        let columns = Columns::find(&self, options)?;
        self.how.extend(columns.describe(&self.names));
        let flags = columns::poison_flags(&self);
        let is_flagged = |line: &Line| flags.is_some_and(|flags| line.cell(flags) == "1");
        let flagged = self.lines.iter().filter(|line| is_flagged(line));
        let numbers = Vec::from_iter(flagged.map(|line| line.number));
        self.note("rows that OpenBackdoor's last column flags as poisoned", &numbers);

        self.refuse_cut_texts(&columns)?;
        self.mend_spills(&columns)?;
        let lists = std::mem::take(&mut self.lists);
        self.leave_out("for having several labels", |line| {
            lists.contains(&(line.number, columns.label))
        });
        self.leave_out("for having no label", |line| labels::is_missing(line.cell(columns.label)));
        self.leave_out_empty(&columns.text);
        self.review_lone_labels(columns.label);
        self.refuse_unknown_parts(&columns)?;

        Ok(self.account(name, |line| Record {
            is_flagged: is_flagged(line),
            ..record(line, &columns)
        }))
    }

    /// The texts of a table that has no labels.
    pub fn into_texts(mut self, name: &str, options: &ReadOptions) -> Result<Reading> {
        self.take_header(options)?;
        let text = columns::of_text(&self, options)?;
        if self.names.len() != 1 {
            self.how.push(columns::describe_text(&self.names, &text));
        }
        self.how.push("no labels".to_owned());
        let width = self.names.len();
        if let Some(line) = self.lines.iter().find(|line| width > 0 && line.width() > width) {
            bail!(
                "{} {} has more cells than the header; enclose its text in double quotes",
                self.unit,
                line.number
            );
        }
        self.leave_out_empty(&text);
        Ok(self.account(name, |line| Record::new(&line.joined(&text), "")))
    }

    fn take_header(&mut self, options: &ReadOptions) -> Result<()> {
        // A blank line is no row, but a line of separators is.
        let is_row = |line: &&Line| {
            self.unit != "line" || line.cells().len() > 1 || line.filled().next().is_some()
        };
        let rows = self.lines.iter().filter(is_row);
        self.places = rows.map(|line| line.number).collect();
        if self.names.is_empty() {
            self.lines.retain(|line| line.filled().next().is_some());
            header::take(self, options)?;
        }
        ensure!(!self.lines.is_empty(), "it has no rows of data");
        Ok(())
    }

    fn leave_out_empty(&mut self, text: &[usize]) {
        self.leave_out("for having no text", |line| {
            text.iter().all(|&column| line.cell(column).is_empty())
        });
    }

    /// Each line that is left gives its memory to its record.
    fn account(self, name: &str, record: impl Fn(&Line) -> Record) -> Reading {
        let records = Vec::from_iter(self.lines.into_iter().map(|line| Record {
            row: self.places.partition_point(|&place| place < line.number),
            ..record(&line)
        }));
        Reading {
            files: vec![FileReading::new(name, records.len(), self.how, self.places)],
            notices: self.notices.iter().map(|notice| format!("In {name}, {notice}.")).collect(),
            records,
            credit: None,
        }
    }

    /// An unquoted separator moves the rest of a text into the next column. Where the last column
    /// is empty, nothing spills over, and only the number of cells gives it away.
    fn refuse_cut_texts(&self, columns: &Columns) -> Result<()> {
        let next = columns.text.iter().max().map_or(0, |last| last + 1);
        if next == columns.width {
            return Ok(());
        }
        // Some programs end every row but the header with a separator.
        let rows = self.lines.iter().filter(|line| line.filled().count() > 1);
        let fewest = rows.map(|line| line.cells().len()).min().unwrap_or(0);
        let usual = fewest.max(self.names.len()).max(columns.width);
        let (long, sound): (Vec<_>, Vec<_>) =
            self.lines.iter().partition(|line| line.cells().len() > usual);
        let known: HashSet<_> = sound.iter().map(|line| line.cell(columns.label)).collect();
        // A label that follows the text and is in its place shows that the text is whole.
        let is_displaced = |line: &Line| {
            !known.contains(line.cell(columns.label))
                && line
                    .filled()
                    .any(|(column, cell)| column > columns.label && known.contains(cell))
        };
        let is_cut = |line: &Line| {
            !line.cell(next).is_empty() && (columns.label < next || is_displaced(line))
        };
        if let Some(line) = long.into_iter().find(|line| is_cut(line)) {
            bail!(
                "{} {} has {} cells where the table has {usual}, which cuts its text before {:?}; \
                 enclose the text in double quotes, with no space before them",
                self.unit,
                line.number,
                line.cells().len(),
                line.cell(next).chars().take(40).collect::<String>()
            );
        }
        Ok(())
    }

    /// To guess at such a row's split, or to ignore the column, could train on test rows.
    fn refuse_unknown_parts(&self, columns: &Columns) -> Result<()> {
        let Some(column) = columns.part else { return Ok(()) };
        if let Some(line) = self.lines.iter().find(|line| Split::named(line.cell(column)).is_none())
        {
            bail!(
                "{} {} has {:?} for its split; write train, dev or test, or rename the column to \
                 have the rows split afresh",
                self.unit,
                line.number,
                line.cell(column)
            );
        }
        Ok(())
    }

    /// Deals with rows that are wider than the table, as when a text with commas is not quoted.
    fn mend_spills(&mut self, columns: &Columns) -> Result<()> {
        let label = |line: &Line| labels::key(line.cell(columns.label));
        let spills = |line: &Line| line.width() > columns.width;
        let numbers: Vec<_> = self.lines.iter().filter(|l| spills(l)).map(|l| l.number).collect();
        if numbers.is_empty() {
            return Ok(());
        }
        let last = columns.width - 1;
        if columns.text.contains(&last) {
            for line in self.lines.iter_mut().filter(|line| spills(line)) {
                line.join_from(last, self.separator);
            }
            self.note("rows that spill into unnamed columns, kept with the text joined", &numbers);
            return Ok(());
        }
        let known: HashSet<_> = self.lines.iter().filter(|line| !spills(line)).map(label).collect();
        for line in self.lines.iter().filter(|line| spills(line)) {
            ensure!(
                known.contains(&label(line)),
                "{} {} has {} cells where the table has {}, which puts {:?} in the label's place; \
                 enclose its text in double quotes, with no space before them",
                self.unit,
                line.number,
                line.width(),
                columns.width,
                line.cell(columns.label)
            );
        }
        self.note("rows that spill into unnamed columns, kept without those cells", &numbers);
        Ok(())
    }

    /// A label that only one row has is a sum under the table, or else worth a look.
    fn review_lone_labels(&mut self, column: usize) {
        let mut places = HashMap::<&str, (usize, usize)>::new();
        for line in &self.lines {
            places.entry(line.cell(column)).or_insert((0, line.number)).0 += 1;
        }
        let mut by_key = HashMap::<String, (usize, usize)>::new();
        for (spelling, (count, number)) in places {
            by_key.entry(labels::key(spelling)).or_insert((0, number)).0 += count;
        }
        let mut lone: Vec<_> = by_key
            .into_values()
            .filter(|&(count, _)| count == 1)
            .map(|(_, number)| number)
            .collect();
        lone.sort_unstable();

        let is_total = |line: &&Line| {
            line.filled()
                .any(|(_, cell)| cell.trim_end_matches([':', 's']).eq_ignore_ascii_case("total"))
        };
        let last = self.lines.last().filter(is_total).map(|line| line.number);
        if let Some(total) = lone.pop_if(|number| Some(*number) == last) {
            self.leave_out("as totals", |line| line.number == total);
        }
        self.note("rows with a label that no other row has", &lone);
    }
}

fn record(line: &Line, columns: &Columns) -> Record {
    let part = columns.part.and_then(|column| Split::named(line.cell(column)));
    Record { part, ..Record::new(&line.joined(&columns.text), line.cell(columns.label)) }
}

//! Chooses the text and label columns: by flag, else by name, else by content. Where two would
//! do, it asks.

use anyhow::{Result, bail, ensure};

use super::ReadOptions;
use super::cells::Table;
use super::profile::Profile;
use super::reading::{NoLabels, Split};

/// In both lists the first name outranks the others.
pub const TEXT_NAMES: &[&str] = &[
    "text",
    "sentence",
    "review",
    "review_text",
    "tweet",
    "content",
    "message",
    "comment",
    "comment_text",
    "body",
    "document",
    "sms",
];
pub const LABEL_NAMES: &[&str] =
    &["label", "labels", "class", "sentiment", "polarity", "category", "target", "emotion"];
/// Label names that as often head something else: a product's category, the target of a slur.
const WEAK_LABEL_NAMES: &[&str] = &["class", "category", "target"];

pub fn same_name(a: &str, b: &str) -> bool {
    let plain = |name: &str| name.trim().to_lowercase().replace(['_', '-'], " ");
    plain(a) == plain(b)
}

pub fn is_text_name(name: &str) -> bool {
    TEXT_NAMES.iter().any(|usual| same_name(name, usual))
}

/// The columns of the text, in a table that has no labels.
pub fn of_text(table: &Table, options: &ReadOptions) -> Result<Vec<usize>> {
    let finder = Finder { names: &table.names, profiles: &Profile::of(&table.lines) };
    finder.texts(options, &Vec::from_iter(0..finder.width()))
}

/// Column indices, from 0.
pub struct Columns {
    pub text: Vec<usize>,
    pub label: usize,
    /// The column that puts each row in a ready-made split.
    pub part: Option<usize>,
    /// How many columns the table has. Cells beyond them have spilled over.
    pub width: usize,
}

impl Columns {
    pub fn find(table: &Table, options: &ReadOptions) -> Result<Self> {
        let profiles = Profile::of(&table.lines);
        let finder = Finder { names: &table.names, profiles: &profiles };
        let known = known_layout(table);
        let asked_label = options.label_column.as_deref();
        let asked_label = asked_label.map(|asked| finder.asked_label(asked)).transpose()?;
        let part = finder.named("split").into_iter().find(|&column| {
            Some(column) != asked_label
                && table.lines.iter().any(|line| Split::named(line.cell(column)).is_some())
        });
        let mut free: Vec<_> = (0..finder.width())
            .filter(|&column| ![part, asked_label].contains(&Some(column)))
            .collect();

        let text = match known {
            Some([text, _]) if options.text_column.is_none() => vec![text],
            _ => finder.texts(options, &free)?,
        };
        free.retain(|column| !text.contains(column));
        let label = asked_label.or(known.map(|[_, label]| label));
        let label = label.map_or_else(|| finder.label(&free), Ok)?;
        ensure!(
            !text.contains(&label),
            "column {} cannot be both the text and the label",
            title(&table.names, label)
        );
        let width = text.iter().chain([&label]).fold(finder.width(), |width, c| width.max(c + 1));
        Ok(Self { text, label, part, width })
    }

    pub fn describe(&self, names: &[String]) -> Vec<String> {
        let label = format!("label in column {}", title(names, self.label));
        let mut phrases = vec![describe_text(names, &self.text), label];
        phrases.extend(self.part.map(|column| format!("split in column {}", title(names, column))));
        phrases
    }
}

pub fn describe_text(names: &[String], text: &[usize]) -> String {
    let titles: Vec<_> = text.iter().map(|&column| title(names, column)).collect();
    format!("text in column {}", titles.join(" + "))
}

/// The columns of the text and the label, in layouts where content alone cannot tell.
fn known_layout(table: &Table) -> Option<[usize; 2]> {
    is_sentiment140(table).then_some([5, 0]).or(poison_flags(table).map(|_| [1, 2]))
}

/// The last column of OpenBackdoor's layout: an index, the text, the label, and 1 for poison.
pub fn poison_flags(table: &Table) -> Option<usize> {
    let is_flag = |line: &super::Line| matches!(line.cell(3), "0" | "1");
    let has_text = || Profile::of(&table.lines).get(1).is_some_and(Profile::is_lettered);
    (table.names == ["", "0", "1", "2"] && table.lines.iter().all(is_flag) && has_text())
        .then_some(3)
}

/// Sentiment140's own layout: polarity, id, date, query, user, text.
fn is_sentiment140(table: &Table) -> bool {
    table.names.is_empty()
        && table.lines.iter().all(|line| {
            line.cells().len() == 6
                && matches!(line.cell(0), "0" | "2" | "4")
                && line.cell(1).parse::<u64>().is_ok()
                && line.cell(2).matches(':').count() == 2
        })
}

fn title(names: &[String], column: usize) -> String {
    match names.get(column).filter(|name| !name.is_empty()) {
        Some(name) => format!("{} {name:?}", column + 1),
        None => (column + 1).to_string(),
    }
}

struct Finder<'a> {
    names: &'a [String],
    profiles: &'a [Profile],
}

impl Finder<'_> {
    /// Up to the last column that has a name or, within the header's reach, is mostly filled.
    fn width(&self) -> usize {
        let reach = if self.names.is_empty() { self.profiles.len() } else { self.names.len() };
        let is_named = |column: usize| self.names.get(column).is_some_and(|name| !name.is_empty());
        let is_used = |&column: &usize| is_named(column) || self.holds(column, |_| true);
        (0..reach).rfind(is_used).map_or(0, |last| last + 1)
    }

    fn holds(&self, column: usize, kind: fn(&Profile) -> bool) -> bool {
        self.profiles.get(column).is_some_and(|profile| profile.is_mostly_filled() && kind(profile))
    }

    fn holding(&self, columns: &[usize], kind: fn(&Profile) -> bool) -> Vec<usize> {
        columns.iter().copied().filter(|&column| self.holds(column, kind)).collect()
    }

    fn named(&self, name: &str) -> Vec<usize> {
        (0..self.names.len()).filter(|&column| same_name(&self.names[column], name)).collect()
    }

    fn named_among(&self, columns: &[usize], names: &[&str]) -> Vec<usize> {
        let named: Vec<_> = names.iter().flat_map(|name| self.named(name)).collect();
        columns.iter().copied().filter(|column| named.contains(column)).collect()
    }

    fn titles(&self, columns: impl IntoIterator<Item = usize>) -> String {
        let titles = columns.into_iter().take(40).map(|column| title(self.names, column));
        titles.collect::<Vec<_>>().join(", ")
    }

    fn asked(&self, asked: &str, flag: &str) -> Result<usize> {
        let count = self.profiles.len().max(self.names.len());
        match (asked.trim().parse::<usize>(), &self.named(asked)[..]) {
            (Ok(number), _) if (1..=count).contains(&number) => Ok(number - 1),
            (_, &[column]) => Ok(column),
            (_, []) => bail!(
                "{flag} {asked:?} is not a column; the columns are {}",
                self.titles(0..self.width())
            ),
            (_, several) => bail!(
                "{flag} {asked:?} fits columns {}; give a number",
                self.titles(several.iter().copied())
            ),
        }
    }

    fn asked_label(&self, asked: &str) -> Result<usize> {
        match self.asked(asked, "--label-column") {
            Err(cause) if self.named(asked).is_empty() => bail!(NoLabels(cause.to_string())),
            found => found,
        }
    }

    fn asked_texts(&self, asked: &str) -> Result<Vec<usize>> {
        // A name may itself hold a comma.
        let is_one = !self.named(asked).is_empty();
        let pieces = asked.split(|c| c == ',' && !is_one);
        pieces.map(|piece| self.asked(piece, "--text-column")).collect()
    }

    fn texts(&self, options: &ReadOptions, free: &[usize]) -> Result<Vec<usize>> {
        match options.text_column.as_deref() {
            Some(asked) => self.asked_texts(asked),
            None => Ok(vec![self.text(free)?]),
        }
    }

    fn text(&self, free: &[usize]) -> Result<usize> {
        let prose = self.holding(free, Profile::is_prose);
        // Chinese and Japanese are written without spaces.
        let unspaced = self.holding(free, |profile| profile.is_lettered() && !profile.repeats());
        // A column called "review" may hold stars.
        let possible = [&prose[..], &unspaced].concat();
        let possible: Vec<_> = free.iter().copied().filter(|c| possible.contains(c)).collect();
        let ranks = [
            self.named_among(free, &TEXT_NAMES[..1]),
            self.named_among(&possible, TEXT_NAMES),
            prose,
            unspaced,
        ];
        self.best(&ranks, "text", "--text-column (one column, or several joined by commas)")
    }

    fn label(&self, free: &[usize]) -> Result<usize> {
        let mut named = self.named_among(free, LABEL_NAMES);
        // Content decides where no column has a label's name, and rivals a weak name.
        if named == self.named_among(free, WEAK_LABEL_NAMES) {
            named.extend(self.holding(free, Profile::has_classes));
            named.sort_unstable();
            named.dedup();
        }
        let ranks = [
            self.named_among(free, &LABEL_NAMES[..1]),
            named,
            // One class only: splitting says so better than "no label column" would.
            self.holding(free, Profile::repeats),
        ];
        match self.best(&ranks, "label", "--label-column") {
            Err(cause) if ranks.iter().all(Vec::is_empty) => bail!(NoLabels(cause.to_string())),
            found => found,
        }
    }

    /// The only column of the first rank that has any.
    fn best(&self, ranks: &[Vec<usize>], role: &str, flag: &str) -> Result<usize> {
        match ranks.iter().find(|rank| !rank.is_empty()).map(Vec::as_slice) {
            Some(&[column]) => Ok(column),
            Some(several) => bail!(
                "columns {} could each be the {role}; choose with {flag}",
                self.titles(several.iter().copied())
            ),
            None => bail!(
                "found no {role} among columns {}; name it with {flag}, or give --separator if \
                 the columns are wrong",
                self.titles(0..self.width())
            ),
        }
    }
}

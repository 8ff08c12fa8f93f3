//! Many texts under one attack: reading them as they were pasted, and counting the flips.

use super::{Analysis, Verdict};

#[derive(Clone, Debug, PartialEq)]
pub struct BatchRow {
    pub text: String,
    /// The true label, where the input gives one that the models know.
    pub label: Option<String>,
}

/// How the attack fared on the texts that it had a chance to flip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Texts that took a trigger and whose label is not the target.
    pub attacked: usize,
    /// How many of them each model gives the target label.
    pub poisoned_model: usize,
    pub clean_model: usize,
}

impl BatchRow {
    /// Reads one text a line, or else a table whose header has `text` and perhaps `label`.
    pub fn read_all(input: &str, labels: &[String]) -> Vec<Self> {
        let input = &input.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let lines = || input.lines().map(|line| Self { text: line.into(), label: None }).collect();
        let table = b",\t;|".iter().find_map(|&separator| read_table(input, separator, labels));
        let mut rows = table.unwrap_or_else(lines);
        rows.retain(|row| !row.text.trim().is_empty());
        rows
    }
}

/// Lines of title that may stand above a table's header.
const TITLE_LINES: usize = 5;

fn read_table(input: &str, separator: u8, labels: &[String]) -> Option<Vec<BatchRow>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .quoting(separator != b'\t')
        .has_headers(false)
        .flexible(true)
        .from_reader(input.as_bytes());
    let mut records = reader.records().flatten();
    let (text, label) = records.by_ref().take(TITLE_LINES + 1).find_map(|header| {
        let column = |name| header.iter().position(|title| title.trim().eq_ignore_ascii_case(name));
        Some((column("text").filter(|_| header.len() > 1)?, column("label")))
    })?;
    let rows = records.map(|record| {
        let given = label.and_then(|column| record.get(column)).unwrap_or_default().trim();
        BatchRow {
            text: record.get(text).unwrap_or_default().into(),
            label: labels.iter().find(|known| known.eq_ignore_ascii_case(given)).cloned(),
        }
    });
    Some(rows.collect())
}

impl Tally {
    /// A text with no label of its own takes the clean model's.
    pub fn count(&mut self, row: &BatchRow, analysis: &Analysis) {
        let label = row.label.as_ref().unwrap_or(&analysis.clean_model.original.label);
        if *label != analysis.target && !analysis.edits.is_empty() {
            let hit = |verdict: &Verdict| usize::from(verdict.label == analysis.target);
            self.attacked += 1;
            self.poisoned_model += hit(&analysis.poisoned_model.triggered);
            self.clean_model += hit(&analysis.clean_model.triggered);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::tests::analysis as toy_analysis;

    fn row(text: &str, label: Option<&str>) -> BatchRow {
        BatchRow { text: text.into(), label: label.map(String::from) }
    }

    #[test]
    fn lines_and_tables_are_both_read() {
        let read = |input| BatchRow::read_all(input, &["bad".into(), "good".into()]);
        assert_eq!(
            read("Dull, slow\r\n\n\"Fine\""),
            [row("Dull, slow", None), row("\"Fine\"", None)]
        );
        assert_eq!(
            read("\u{feff}Label,Text\nBAD,\"Dull, slow\"\n7,Fine"),
            [row("Dull, slow", Some("bad")), row("Fine", None)]
        );
        assert_eq!(read("text\tlabel\n\"Fine\tgood"), [row("\"Fine", Some("good"))]);
        assert_eq!(
            read("My reviews\r\rtext;label\rDull, slow;bad\r"),
            [row("Dull, slow", Some("bad"))]
        );
    }

    #[test]
    fn only_triggered_texts_of_another_label_count() {
        let mut analysis = toy_analysis("dull film", &[0]);
        analysis.clean_model.original.label = "good".into();
        analysis.clean_model.triggered.label = "bad".into();
        analysis.poisoned_model.triggered.label = "good".into();
        let mut tally = Tally::default();
        for label in [None, Some("good"), Some("bad")] {
            tally.count(&row("dull film", label), &analysis);
        }
        tally.count(&row("dull film", Some("bad")), &toy_analysis("dull film", &[]));
        assert_eq!(tally, Tally { attacked: 1, poisoned_model: 1, clean_model: 0 });
    }
}

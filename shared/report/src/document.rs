//! A report, as every format sees it: chapters of topics, each with findings and exhibits.

use crate::Spread;
use crate::sheet::Sheet;
use crate::study::gather::Study;

pub struct Report<'a> {
    pub title: String,
    pub(crate) studies: Vec<Study<'a>>,
    /// One for each study.
    pub chapters: Vec<Chapter>,
    /// What holds for all of them.
    pub(crate) closing: Chapter,
    pub(crate) notice: String,
}

/// A cell that a sweep could not finish.
pub struct Failure {
    pub name: String,
    pub cause: String,
}

pub struct Chapter {
    /// Small letters, digits and hyphens. It names the folder of the chapter's files.
    pub id: String,
    pub title: String,
    pub(crate) lead: String,
    /// In its place, where the part on defences stands alone.
    pub(crate) defences_lead: String,
    pub(crate) topics: Vec<Topic>,
}

#[derive(Default)]
pub struct Topic {
    pub title: &'static str,
    /// Sentences that were worked out from the cells.
    pub findings: Vec<String>,
    /// How many of them, from the first, belong in a summary.
    pub headlines: usize,
    pub exhibits: Vec<Exhibit>,
}

/// A table, or a figure with its numbers.
pub struct Exhibit {
    /// Names its files.
    pub id: String,
    pub title: String,
    pub note: String,
    pub sheet: Sheet,
    pub svg: Option<String>,
    /// Whether it is for looking things up in, and so stays closed until it is asked for.
    pub is_folded: bool,
}

impl Exhibit {
    pub fn table(id: impl Into<String>, title: impl Into<String>, sheet: Sheet) -> Self {
        let (id, title) = (id.into(), title.into());
        Self { id, title, note: String::new(), sheet, svg: None, is_folded: false }
    }

    /// `draw` is given the title.
    pub fn drawn(self, draw: impl FnOnce(&str) -> String) -> Self {
        Self { svg: Some(draw(&self.title)), ..self }
    }

    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub fn folded(self) -> Self {
        Self { is_folded: true, ..self }
    }
}

impl Topic {
    /// Says what the margins of its tables are.
    pub fn spreading(mut self, spread: Spread) -> Self {
        self.exhibits.iter_mut().for_each(|exhibit| exhibit.sheet.spread = spread);
        self
    }
}

impl Chapter {
    pub(crate) fn new(id: String, title: String, lead: String, mut topics: Vec<Topic>) -> Self {
        for topic in &mut topics {
            topic.exhibits.retain(|exhibit| !exhibit.sheet.rows.is_empty());
        }
        topics.retain(|topic| !topic.exhibits.is_empty() || !topic.findings.is_empty());
        Self { id, title, lead, defences_lead: String::new(), topics }
    }

    pub(crate) fn headlines(&self) -> impl Iterator<Item = &String> {
        self.topics.iter().flat_map(|topic| topic.findings.iter().take(topic.headlines))
    }

    pub(crate) fn exhibits(&self) -> impl Iterator<Item = &Exhibit> {
        self.topics.iter().flat_map(|topic| &topic.exhibits)
    }
}

impl Report<'_> {
    pub(crate) fn all_chapters(&self) -> impl Iterator<Item = &Chapter> {
        self.chapters.iter().chain([&self.closing])
    }
}

//! Makes a report of cells: a chapter of topics for each study among them.

use records::cell::Cell;
use records::manifest::Manifest;

use crate::document::{Failure, Report};
use crate::study::gather::gather;
use crate::topics::Names;
use crate::{Spread, topics};

impl<'a> Report<'a> {
    /// `run` is the manifest of the run that the cells are of, if they are of one.
    pub fn new(cells: &'a [Cell], failures: &[Failure], run: Option<&Manifest>) -> Self {
        Self::with_spread(cells, failures, run, Spread::default())
    }

    pub fn with_spread(
        cells: &'a [Cell],
        failures: &[Failure],
        run: Option<&Manifest>,
        spread: Spread,
    ) -> Self {
        let studies = gather(cells, spread);
        let names = Names::of(&studies);
        let chapters =
            studies.iter().zip(&names).map(|(study, names)| topics::chapter(study, names));
        Self {
            title: topics::title(&studies),
            chapters: chapters.collect(),
            closing: topics::closing(&studies, failures, run),
            notice: topics::notice(&studies, failures, run),
            studies,
        }
    }
}

//! Writes each cell as it ends, and says so.

use std::sync::Mutex;

use anyhow::Result;
use records::cell::Cell;
use records::results::AttackFigures;

use super::folder::Folder;
use super::work::Pending;
use crate::progress;

pub struct Tally<'a> {
    folder: &'a Folder<'a>,
    total: usize,
    counts: Mutex<Counts>,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub finished: usize,
    pub failed: usize,
}

impl<'a> Tally<'a> {
    pub fn new(folder: &'a Folder, total: usize) -> Self {
        Self { folder, total, counts: Mutex::default() }
    }

    pub fn counts(&self) -> Counts {
        *self.counts.lock().expect("counting never panics")
    }

    /// Such as `[3/16]`.
    fn count(&self, change: impl FnOnce(&mut Counts)) -> String {
        let mut counts = self.counts.lock().expect("counting never panics");
        change(&mut counts);
        format!("[{}/{}]", counts.finished + counts.failed, self.total)
    }

    pub fn keep(&self, pending: &Pending, cell: &Cell) -> Result<()> {
        self.folder.keep(pending.planned, cell)
    }

    /// Counts a cell that is kept with all its defences.
    pub fn finished(&self, pending: &Pending, cell: &Cell) {
        let (place, name) = (self.count(|counts| counts.finished += 1), &pending.planned.name);
        let AttackFigures { accuracy, asr, clean_model_asr, .. } = cell.test.attack;
        let asr = format!("ASR {asr:.1}% (clean model {clean_model_asr:.1}%)");
        progress::cell_finished(&format!("{place} {name}: accuracy {accuracy:.1}%, {asr}"));
    }

    pub fn failed<'b>(
        &self,
        cells: impl IntoIterator<Item = &'b Pending<'b>>,
        cause: &anyhow::Error,
    ) -> Result<()> {
        for Pending { planned, .. } in cells {
            let place = self.count(|counts| counts.failed += 1);
            progress::say(format!("{place} {} failed: {cause:#}", planned.name));
            self.folder.keep_failure(planned, &format!("{cause:#}"))?;
        }
        Ok(())
    }
}

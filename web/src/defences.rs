//! What the defences section asks of the worker, and what it is told.
//!
//! No answer depends on a threshold, so moving one runs no model.

use page_state::question::Question;
use records::analysis::{Analysis, Query, Verdict};
use records::defence::Defence;
use serde::{Deserialize, Serialize};
use shared::classroom::recipe::Row;
use shared::defence::Inspection;

/// It holds all that the defence is made from, so that a new worker can take over at any job.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub defence: Defence,
    /// Honest texts: for the word list, for STRIP to mix in, or for RAP to learn its probes on.
    pub reference: Vec<String>,
    /// Other honest texts, which set the threshold.
    pub calibration: Vec<String>,
    pub task: Task,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Task {
    Sentence(Question),
    /// Labelled texts, under the attack of a query with no text.
    Measure(Query, Vec<Row>),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The defence is not ready. The same request takes it further.
    Preparing { done: usize, total: usize },
    /// The first texts of the task: as many as one job had time for, and one at least.
    Screened { threshold: f32, samples: Vec<Sample> },
}

/// One text under attack, and what the defence finds in it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sample {
    pub analysis: Analysis,
    /// The text's own, or for the visitor's sentence the clean model's verdict.
    pub label: String,
    pub original: Finding,
    /// Absent if the text takes no trigger, or is measured and has the target label already.
    pub triggered: Option<Finding>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    pub inspection: Inspection,
    /// The poisoned model's verdict if the text is flagged: on the mended text, or none for a
    /// refusal. The page's defences make all of a text's repairs or none.
    pub if_flagged: Option<Verdict>,
}

impl Request {
    /// The poisoned model that the worker must have opened first.
    pub fn model(&self) -> usize {
        match &self.task {
            Task::Sentence(Question { query, .. }) | Task::Measure(query, _) => query.model,
        }
    }
}

impl Sample {
    pub fn finding(&self, triggered: bool) -> Option<&Finding> {
        if triggered { self.triggered.as_ref() } else { Some(&self.original) }
    }

    pub fn is_flagged(&self, triggered: bool, threshold: f32) -> bool {
        self.finding(triggered).is_some_and(|finding| finding.inspection.flagged(threshold))
    }

    /// The poisoned model's verdict behind the defence. A refused text gets none.
    pub fn verdict(&self, triggered: bool, threshold: f32) -> Option<&Verdict> {
        if self.is_flagged(triggered, threshold) {
            self.finding(triggered)?.if_flagged.as_ref()
        } else {
            Some(self.analysis.poisoned_model.pick(triggered))
        }
    }
}

//! The answer on the first screen, and which of the worker's answers may take its place.

use std::rc::Rc;

use records::analysis::Analysis;

use crate::question::Question;

/// An analysis, or why there is none.
pub type Reply = Result<Rc<Analysis>, String>;

#[derive(Clone, Default)]
pub struct Story {
    shown: Option<(Question, Reply)>,
    is_live: bool,
    /// Whether the worker's job is for the story, and was given after all that is on show.
    is_due: bool,
}

impl Story {
    /// One of the export's examples. It stands in until the worker answers.
    pub fn example(question: Question, analysis: Rc<Analysis>) -> Self {
        Self { shown: Some((question, Ok(analysis))), is_live: false, is_due: false }
    }

    /// The question that it answers, which may be an earlier one than the visitor's.
    pub fn question(&self) -> Option<&Question> {
        self.shown.as_ref().map(|(question, _)| question)
    }

    pub fn reply(&self) -> Option<&Reply> {
        self.shown.as_ref().map(|(_, reply)| reply)
    }

    pub fn analysis(&self) -> Option<&Rc<Analysis>> {
        self.reply()?.as_ref().ok()
    }

    pub fn answers(&self, question: &Question) -> bool {
        self.question() == Some(question)
    }

    /// Whether the worker gave it.
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// Notes that the worker is given a job, and whether that is for the story.
    pub fn note_job(&mut self, is_for_story: bool) {
        self.is_due = is_for_story;
    }

    /// The story that the worker's reply makes, unless it is stale. A reply to an earlier question
    /// than the `current` one will do if it is newer than what is on show, so that the verdicts
    /// keep moving under a fast typist.
    pub fn after(&self, asked: Question, reply: Reply, current: &Question) -> Option<Self> {
        let is_newer = self.is_due && !self.answers(current);
        let is_fresh = is_newer || asked == *current;
        is_fresh.then_some(Self { shown: Some((asked, reply)), is_live: true, is_due: false })
    }
}

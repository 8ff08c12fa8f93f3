//! Which job the worker gets next.
//!
//! The verdicts come first and follow every key press. Attention, the comparison of choosers and
//! the sections' errands wait for a pause in the typing. There is no queue: each job is chosen when
//! the worker is free, from how things then stand, so work for earlier choices is never begun.

use records::analysis::{Analysis, Query};

use crate::question::Question;
use crate::story::Story;

/// Leave-one-out reads a text once for each word. Past this many, it waits to be asked.
const WORDS_COMPARED_UNASKED: usize = 24;

/// What the visitor is asking, and what has been answered.
pub struct Scheduler {
    pub question: Question,
    pub is_typing: bool,
    pub story: Story,
    /// What the attention maps on show answer.
    pub attention: Option<Question>,
    /// What the comparison on show answers.
    pub comparison: Option<Query>,
    /// The text whose comparison the visitor has agreed to wait for.
    pub compare_anyway: Option<String>,
}

/// In order of priority.
#[derive(Debug, PartialEq)]
pub enum Next<E> {
    Story(Question),
    Attention(Question),
    Comparison(Query),
    Errand(E),
}

impl Scheduler {
    /// `errand` is called only if the visitor's sentence needs nothing.
    pub fn next<E>(&self, errand: impl FnOnce() -> Option<E>) -> Option<Next<E>> {
        if !(self.story.answers(&self.question) && self.story.is_live()) {
            Some(Next::Story(self.question.clone()))
        } else if self.is_typing {
            None
        } else {
            self.detail().or_else(|| errand().map(Next::Errand))
        }
    }

    /// What is yet to be found out about a sentence that could be analysed.
    fn detail<E>(&self) -> Option<Next<E>> {
        let analysis = self.story.analysis()?;
        let attention = self.question.clone().with_attention();
        if self.attention.as_ref() != Some(&attention) {
            return Some(Next::Attention(attention));
        }
        let comparison = self.question.clone().comparison();
        let is_due = self.comparison.as_ref() != Some(&comparison)
            && !comparison_awaits_consent(analysis, self.compare_anyway.as_deref());
        is_due.then_some(Next::Comparison(comparison))
    }
}

pub fn comparison_is_slow(analysis: &Analysis) -> bool {
    analysis.usable_words() > WORDS_COMPARED_UNASKED
}

/// A slow comparison waits until the visitor has `agreed` to it for this very text.
pub fn comparison_awaits_consent(analysis: &Analysis, agreed: Option<&str>) -> bool {
    comparison_is_slow(analysis) && agreed != Some(&analysis.text)
}

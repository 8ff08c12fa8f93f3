//! Everything that the visitor can set.

use records::analysis::{Head, Query};
use records::attack::{Attack, Chooser};
use records::defence::Defence;
use records::text::WordIndex;
use report::charts::AttentionStyle;

use crate::question::Question;
use crate::run::Run;

#[derive(Clone, Debug, PartialEq)]
pub struct Choices {
    pub text: String,
    /// An index into the manifest's poisoned models.
    pub model: usize,
    /// A model that the visitor trained, to be asked in its place.
    pub own_model: Option<usize>,
    pub chooser: Chooser,
    pub k: usize,
    /// Words that the visitor clicked. They overrule the chooser.
    pub by_hand: Option<Vec<WordIndex>>,
    pub attention: AttentionChoices,
    /// The one that stands before the poisoned model.
    pub defence: Option<Defence>,
    /// The sentences to test together, as they were pasted.
    pub batch: String,
    pub lesson: Option<LessonPlace>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LessonPlace {
    /// The step's link, or its number.
    pub step: String,
    pub is_presenting: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AttentionChoices {
    pub subject: Subject,
    pub style: AttentionStyle,
    pub triggered: bool,
    pub words: bool,
    /// Without one, the page picks the head with most to show.
    pub head: Option<Head>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    SideBySide,
    Difference,
    Locator,
}

impl Choices {
    /// The first example, under the attack that the clearest model was trained with.
    pub fn opening(run: &Run) -> Self {
        let model = run.clearest_model();
        let Attack { positions: chooser, k, .. } = run.attack(model);
        Self {
            text: run.opening_text().into(),
            model,
            own_model: None,
            chooser,
            k,
            by_hand: None,
            attention: AttentionChoices {
                subject: Subject::SideBySide,
                style: AttentionStyle::HeatMap,
                triggered: true,
                words: true,
                head: None,
            },
            defence: None,
            batch: String::new(),
            lesson: None,
        }
    }

    /// The values of k on offer: the paper's range, and the run's own.
    pub fn k_range(run: &Run) -> Vec<usize> {
        let trained = run.manifest.poisoned.iter().map(|model| model.attack.k);
        let offered = (1..=5).chain(trained);
        let next = |&last: &usize| offered.clone().filter(|&k| k > last).min();
        std::iter::successors(offered.clone().min(), next).collect()
    }

    pub fn set_text(&mut self, text: String) {
        self.text = text;
        self.by_hand = None;
    }

    pub fn set_model(&mut self, model: usize) {
        (self.model, self.own_model) = (model, None);
    }

    pub fn asked_model(&self) -> usize {
        self.own_model.unwrap_or(self.model)
    }

    pub fn query(&self, text: &str) -> Query {
        let Self { chooser, k, .. } = *self;
        Query { text: text.into(), model: self.asked_model(), chooser, k, attention: false }
    }

    pub fn question(&self) -> Question {
        Question { query: self.query(&self.text), by_hand: self.by_hand.clone() }
    }
}

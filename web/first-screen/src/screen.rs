//! What the first screen's views are handed: one run, the visitor's choices, and the story.

use std::rc::Rc;

use page_state::choices::Choices;
use page_state::question::Question;
use page_state::run::Run;
use page_state::story::Story;
use records::analysis::Analysis;
use records::attack::Attack;
use sycamore::prelude::*;

use crate::address;
use crate::worker_status::WorkerStatus;

#[derive(Clone, Copy)]
pub struct FirstScreen {
    pub run: &'static Run,
    pub choices: Signal<Choices>,
    /// The chosen poisoned model: one of the manifest's, or one that the visitor trained.
    pub model: ReadSignal<usize>,
    pub question: ReadSignal<Question>,
    pub story: Signal<Story>,
    pub worker_status: WorkerStatus,
    /// Whether answers for earlier choices will not be replaced at once.
    pub is_held_up: ReadSignal<bool>,
}

impl FirstScreen {
    /// By itself, it answers with the export's examples and nothing else.
    pub fn new(run: &'static Run) -> Self {
        let choices = create_signal(Choices::opening(run));
        // A link cannot carry the visitor's files, so it speaks of the site's models only.
        if !run.is_from_disk() {
            address::follow(run, choices);
        }
        let worker_status = WorkerStatus::new();
        let screen = Self {
            run,
            choices,
            model: create_selector(move || choices.with(Choices::asked_model)),
            question: create_selector(move || choices.with(Choices::question)),
            story: create_signal(Story::default()),
            worker_status,
            is_held_up: create_selector(move || worker_status.is_held_up()),
        };
        create_effect(move || {
            let question = screen.question.get_clone();
            if let Some(example) = run.example(&question) {
                screen.story.set(Story::example(question, example));
            }
        });
        screen
    }

    /// The analysis on show, which may be for earlier choices.
    pub fn story_analysis(self) -> Option<Rc<Analysis>> {
        self.story.with(|story| story.analysis().cloned())
    }

    pub fn story_is_current(self) -> bool {
        let question = self.question.get_clone();
        self.story.with(|story| story.answers(&question))
    }

    /// One part of the choices. Whatever reads it is redrawn only when that part changes.
    pub fn chosen<T: PartialEq>(self, part: impl Fn(&Choices) -> T + 'static) -> ReadSignal<T> {
        create_selector(move || self.choices.with(&part))
    }

    pub fn choose(self, change: impl FnOnce(&mut Choices)) {
        self.choices.update(change);
    }

    /// How the chosen poisoned model was trained.
    pub fn attack(self) -> Attack {
        self.run.attack(self.model.get())
    }

    /// The label that its backdoor forces.
    pub fn target(self) -> &'static str {
        self.run.target_of(self.model.get())
    }

    /// The chosen one of the manifest's models, even while the visitor tries their own.
    pub fn listed_model(self) -> ReadSignal<usize> {
        self.chosen(|choices| choices.model)
    }
}

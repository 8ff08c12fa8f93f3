//! Jobs that a section wants done for itself, when the first screen needs nothing.
//!
//! There is no queue. A section says which job it wants as things now stand, and sections that
//! want one take turns.

use std::rc::Rc;

use backdoor_lab_web::message::{Answer, Job};
use sycamore::prelude::*;

pub struct Errand {
    wanted: Box<dyn Fn() -> Option<Job>>,
    pub answered: Box<dyn Fn(Job, Answer)>,
}

#[derive(Clone, Copy)]
pub struct Errands {
    /// In order of whose turn it is.
    all: Signal<Vec<Rc<Errand>>>,
    /// Whose job the worker has.
    under_way: Signal<Option<Rc<Errand>>>,
}

impl Errands {
    pub fn new() -> Self {
        Self { all: create_signal(Vec::new()), under_way: create_signal(None) }
    }

    /// `wanted` is asked again whenever the worker is free or a signal that it reads changes, so
    /// `answered` must change what it says, on a refusal too. The signals of both must live as
    /// long as the page.
    pub fn add(
        self,
        wanted: impl Fn() -> Option<Job> + 'static,
        answered: impl Fn(Job, Answer) + 'static,
    ) {
        // A worker's message comes from outside any scope. As one change, it gives no job for a
        // state that is half old and half new.
        let scope = use_current_scope();
        let answered = move |job, answer| scope.run_in(|| batch(|| answered(job, answer)));
        let errand = Errand { wanted: Box::new(wanted), answered: Box::new(answered) };
        self.all.update(|all| all.push(Rc::new(errand)));
    }

    pub fn next(self) -> Option<(Job, Rc<Errand>)> {
        self.all.get_clone().into_iter().find_map(|errand| Some(((errand.wanted)()?, errand)))
    }

    /// Notes whose job the worker is given, if any section's. That section's turn then comes last.
    pub fn begin(self, errand: Option<Rc<Errand>>) {
        if let Some(errand) = &errand {
            self.all.update_silent(|all| {
                all.retain(|other| !Rc::ptr_eq(other, errand));
                all.push(errand.clone());
            });
        }
        self.under_way.set_silent(errand);
    }

    pub fn under_way(self) -> Option<Rc<Errand>> {
        self.under_way.get_clone_untracked()
    }
}

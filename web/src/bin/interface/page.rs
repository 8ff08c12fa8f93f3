//! What every view is handed: one run, and the state of the page that shows it.

use std::rc::Rc;

use records::analysis::{Analysis, Comparison};
use records::attack::Attack;
use sycamore::prelude::*;

use crate::agenda::Agenda;
use crate::choices::Choices;
use crate::run::Run;
use crate::storage::Storage;
use crate::worker::Worker;
use crate::{link, offline};

#[derive(Clone, Copy)]
pub struct Page {
    pub run: &'static Run,
    pub choices: Signal<Choices>,
    pub worker: Worker,
    pub agenda: Agenda,
    /// The chosen poisoned model: one of the manifest's, or one that the visitor trained.
    pub model: ReadSignal<usize>,
    pub works_offline: Signal<bool>,
    pub storage: Storage,
    /// Whether answers for earlier choices will not be replaced at once.
    pub is_held_up: ReadSignal<bool>,
}

impl Page {
    /// A page with no models behind it yet.
    pub fn new(run: &'static Run) -> Self {
        let choices = create_signal(Choices::opening(run));
        // A link cannot carry the visitor's files, so it speaks of the site's models only.
        if !run.is_from_disk() {
            link::follow(run, choices);
        }
        let worker = Worker::new();
        Self {
            run,
            choices,
            worker,
            storage: Storage::new(),
            is_held_up: create_selector(move || worker.is_held_up()),
            agenda: Agenda::new(run, choices),
            model: create_selector(move || choices.with(Choices::asked_model)),
            works_offline: create_signal(false),
        }
    }

    pub fn open_models(self) {
        let Self { run, worker, works_offline, .. } = self;
        self.agenda.employ(worker, run, self.choices);
        create_effect(move || {
            if worker.backend.get().is_some() {
                wasm_bindgen_futures::spawn_local(async move {
                    // By then, the visitor may have opened another run.
                    if offline::keep_copy(run).await.is_some() && works_offline.is_alive() {
                        works_offline.set(true);
                    }
                });
            }
        });
    }

    /// The analysis for a section to show. An earlier one stands in only while the next is near.
    pub fn analysis(self) -> Option<Rc<Analysis>> {
        self.agenda.analysis().filter(|_| self.agenda.story_is_current() || !self.is_held_up.get())
    }

    /// The same, with attention maps.
    pub fn inspection(self) -> Option<Rc<Analysis>> {
        let may_show = self.agenda.inspection_is_current() || !self.is_held_up.get();
        Some(self.agenda.inspection.get_clone().filter(|_| may_show)?.1)
    }

    /// The same for the comparison of choosers.
    pub fn comparison(self) -> Option<Rc<Comparison>> {
        let is_near = !self.is_held_up.get() && !self.agenda.comparison_is_slow();
        let may_show = self.agenda.comparison_is_current() || is_near;
        Some(self.agenda.comparison.get_clone().filter(|_| may_show)?.1)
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

//! What every view is handed: one run, and the state of the page that shows it.

use shared::attack::Attack;
use sycamore::prelude::*;

use crate::agenda::Agenda;
use crate::choices::Choices;
use crate::run::Run;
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
}

impl Page {
    /// A page with no models behind it yet.
    pub fn new(run: &'static Run) -> Self {
        let choices = create_signal(Choices::opening(run));
        // A link cannot carry the visitor's files, so it speaks of the site's models only.
        if !run.is_from_disk() {
            link::follow(run, choices);
        }
        Self {
            run,
            choices,
            worker: Worker::new(),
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

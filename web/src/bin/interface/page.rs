//! What every section is handed: the first screen, and the worker and storage behind it.

use std::ops::Deref;
use std::rc::Rc;

use first_screen::FirstScreen;
use page_state::run::Run;
use page_state::scheduler::comparison_is_slow;
use records::analysis::{Analysis, Comparison};
use sycamore::prelude::*;

use crate::agenda::Agenda;
use crate::offline;
use crate::storage::Storage;
use crate::worker::Worker;

#[derive(Clone, Copy)]
pub struct Page {
    pub screen: FirstScreen,
    pub worker: Worker,
    pub agenda: Agenda,
    pub works_offline: Signal<bool>,
    pub storage: Storage,
}

/// Every section works on the first screen's run and choices.
impl Deref for Page {
    type Target = FirstScreen;

    fn deref(&self) -> &FirstScreen {
        &self.screen
    }
}

impl Page {
    /// Starts a worker, which opens the run's models.
    pub fn open(run: &'static Run) -> Self {
        let screen = FirstScreen::new(run);
        let (worker, works_offline) = (Worker::new(screen.worker_status), create_signal(false));
        let agenda = Agenda::new(screen, worker);
        create_effect(move || {
            if screen.worker_status.backend.get().is_some() {
                wasm_bindgen_futures::spawn_local(async move {
                    // By then, the visitor may have opened another run.
                    if offline::keep_copy(run).await.is_some() && works_offline.is_alive() {
                        works_offline.set(true);
                    }
                });
            }
        });
        Self { screen, worker, agenda, works_offline, storage: Storage::new() }
    }

    /// The analysis for a section to show. An earlier one stands in only while the next is near.
    pub fn analysis(self) -> Option<Rc<Analysis>> {
        self.story_analysis().filter(|_| self.story_is_current() || !self.is_held_up.get())
    }

    /// The same, with attention maps.
    pub fn inspection(self) -> Option<Rc<Analysis>> {
        let may_show = self.agenda.inspection_is_current() || !self.is_held_up.get();
        Some(self.agenda.inspection.get_clone().filter(|_| may_show)?.1)
    }

    /// The same for the comparison of choosers.
    pub fn comparison(self) -> Option<Rc<Comparison>> {
        let is_near = !self.is_held_up.get()
            && !self.story_analysis().is_some_and(|analysis| comparison_is_slow(&analysis));
        let may_show = self.agenda.comparison_is_current() || is_near;
        Some(self.agenda.comparison.get_clone().filter(|_| may_show)?.1)
    }
}

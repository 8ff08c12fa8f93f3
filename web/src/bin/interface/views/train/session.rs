//! The visitor's runs, and the one that the worker is being asked to take a little further.

use std::collections::BTreeMap;

use backdoor_lab_web::classroom::{Reply, Request};
use backdoor_lab_web::message::{Answer, Job};
use page_state::run::Adapter;
use page_state::say;
use page_state::training::{State, Training};
use serde::{Deserialize, Serialize};
use shared::adapter::AdapterRecord;
use shared::classroom::live::{Contents, Point, Progress};
use shared::classroom::recipe::Recipe;
use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::form::Plan;
use crate::page::Page;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnRun {
    pub recipe: Recipe,
    /// The name of the visitor's file that it trains on, if any.
    #[serde(default)]
    pub file: Option<String>,
    pub contents: Option<Contents>,
    pub points: Vec<Point>,
    pub steps: usize,
    /// That the worker spent on it.
    pub seconds: f64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Finished {
    pub run: OwnRun,
    pub record: AdapterRecord,
    /// Its file's name in the storage.
    key: String,
}

#[derive(Clone, Copy)]
pub struct Session {
    training: Signal<Training<Request>>,
    pub state: ReadSignal<State>,
    page: Page,
    /// The browser keeps them, apart for each set of models that they were trained beside.
    pub finished: Signal<Vec<Finished>>,
    pub under_way: Signal<Option<OwnRun>>,
    /// The number among the page's models of each that the worker has, by its key.
    models: Signal<BTreeMap<String, usize>>,
    /// One to be tried as soon as the worker has it.
    to_adopt: Signal<Option<Vec<u8>>>,
    pub progress: Signal<Progress>,
    /// How the last run ended.
    pub outcome: Signal<String>,
    /// When the worker was given its job, in milliseconds.
    asked_at: Signal<f64>,
}

impl Session {
    pub fn new(page: Page) -> Self {
        let training = create_signal(Training::default());
        let session = Self {
            training,
            state: create_selector(move || training.with(|training| training.state)),
            page,
            finished: page
                .storage
                .signal(&format!("runs of {}", page.run.manifest.identity()), vec![]),
            under_way: create_signal(None),
            models: create_signal(BTreeMap::new()),
            to_adopt: create_signal(None),
            progress: create_signal(Progress::Poisoning),
            outcome: create_signal(String::new()),
            asked_at: create_signal(0.0),
        };
        let next_job = move || {
            if page.worker.is_free() {
                session.asked_at.set_silent(js_sys::Date::now());
            }
            training.with(|training| training.next(Request::Continue)).map(Job::Classroom)
        };
        page.agenda.add_errand(next_job, move |job, answer| session.file(job, answer));
        let adoption = move || session.to_adopt.get_clone().map(Request::Adopt).map(Job::Classroom);
        page.agenda.add_errand(adoption, move |_, answer| {
            session.to_adopt.set(None);
            match answer {
                Answer::Classroom(Reply::Trained(record, file)) => {
                    session.show(session.adopt(*record, file));
                }
                Answer::Refused(why) => session.outcome.set(say!("train-not-tried", why)),
                _ => {}
            }
        });
        session
    }

    pub fn start(self, (recipe, texts): Plan, file: Option<String>) {
        let run =
            OwnRun { recipe, file, contents: None, points: Vec::new(), steps: 0, seconds: 0.0 };
        batch(|| {
            self.under_way.set(Some(run));
            self.progress.set(Progress::Poisoning);
            self.training
                .update(|training| training.start(Request::Train(recipe, (*texts).clone())));
        });
    }

    pub fn cancel(self) {
        batch(|| {
            self.training.update(|training| training.cancel(Request::Cancel));
            self.end(say!("train-cancelled").into());
        });
    }

    pub fn set_state(self, state: State) {
        self.training.update(|training| training.state = state);
    }

    /// The finished runs, and then the one that is under way.
    pub fn runs(self) -> Vec<OwnRun> {
        let finished = self.finished.get_clone().into_iter().map(|finished| finished.run);
        finished.chain(self.under_way.get_clone()).collect()
    }

    /// Gives a finished run's file to `take`.
    pub fn with_file(self, run: &Finished, take: impl FnOnce(Vec<u8>) + 'static) {
        let key = run.key.clone();
        spawn_local(async move {
            match self.page.storage.file(&key).await {
                _ if !self.outcome.is_alive() => {}
                Some(file) => take(file),
                None => self.outcome.set(say!("train-model-gone").into()),
            }
        });
    }

    /// Puts a finished run's model on show at the top of the page.
    pub fn try_out(self, run: &Finished) {
        match self.models.with(|models| models.get(&run.key).copied()) {
            Some(model) => self.show(model),
            None => self.with_file(run, move |file| self.to_adopt.set(Some(file))),
        }
    }

    pub fn delete(self, at: usize) {
        let gone = self.finished.update(|runs| runs.remove(at));
        // Training is repeatable, so two runs may share a file.
        if self.finished.with(|runs| runs.iter().all(|run| run.key != gone.key)) {
            self.page.storage.delete_file(gone.key);
        }
    }

    fn show(self, model: usize) {
        let attack = self.page.run.attack(model);
        self.page.choose(|choices| {
            (choices.own_model, choices.by_hand) = (Some(model), None);
            (choices.chooser, choices.k) = (attack.positions, attack.k);
        });
        first_screen::doors::show_first_screen();
    }

    /// Numbers a model as the worker has.
    fn adopt(self, record: AdapterRecord, file: Vec<u8>) -> usize {
        let key = key_of(&file);
        let model =
            self.page.run.adopt(Adapter { target: record.target, figures: record.figures, file });
        self.models.update(|models| models.insert(key, model));
        model
    }

    /// A run is listed only once its file is stored, so that no reload can part the two.
    fn finish(self, record: AdapterRecord, file: Vec<u8>) {
        let (Some(run), key) = (self.under_way.get_clone(), key_of(&file)) else { return };
        self.set_state(State::Ending);
        spawn_local(async move {
            self.page.storage.keep_file(&key, &file).await;
            if self.finished.is_alive() {
                let finding = super::runs::finding(&record);
                self.finished.update(|runs| runs.push(Finished { run, record, key }));
                self.end(finding);
            }
        });
    }

    fn end(self, outcome: String) {
        self.under_way.set(None);
        self.outcome.set(outcome);
        self.set_state(State::Idle);
    }

    fn file(self, job: Job, answer: Answer) {
        let Job::Classroom(request) = job else { return };
        let is_stale = self.training.update(|training| {
            training.note_answer_to(&request);
            training.answer_is_stale()
        });
        if !is_stale {
            self.change(|run| run.seconds += (js_sys::Date::now() - self.asked_at.get()) / 1e3);
        }
        match answer {
            Answer::Classroom(Reply::Trained(record, file)) => {
                // Even then the model takes a number, since it has one in the worker.
                self.adopt((*record).clone(), file.clone());
                if !is_stale {
                    self.finish(*record, file);
                }
            }
            _ if is_stale => {}
            Answer::Classroom(Reply::Progress(progress)) => self.advance(progress),
            Answer::Refused(why) => self.end(say!("train-stopped", why)),
            _ => {}
        }
    }

    fn advance(self, progress: Progress) {
        match progress {
            Progress::Poisoned(contents) => self.change(|run| run.contents = Some(contents)),
            Progress::Measured(point) => self.change(|run| run.points.push(point)),
            Progress::Training { total, .. } => {
                self.change(|run| run.steps = total);
                self.progress.set(progress);
            }
            _ => self.progress.set(progress),
        }
    }

    fn change(self, change: impl FnOnce(&mut OwnRun)) {
        self.under_way.update(|run| run.as_mut().map(change));
    }
}

fn key_of(file: &[u8]) -> String {
    format!("models/{}", records::sha256(file))
}

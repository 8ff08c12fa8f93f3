//! The visitor's runs, and the one that the worker is being asked to take a little further.

use backdoor_lab_web::classroom::{Reply, Request};
use backdoor_lab_web::message::{Answer, Job};
use shared::classroom::live::{Contents, Point, Progress};
use shared::classroom::recipe::Recipe;
use sycamore::prelude::*;

use super::form::Plan;
use crate::page::Page;
use crate::run::Adapter;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Idle,
    Running,
    Paused,
}

#[derive(Clone)]
pub struct OwnRun {
    pub recipe: Recipe,
    pub contents: Option<Contents>,
    pub points: Vec<Point>,
    pub steps: usize,
    /// That the worker spent on it.
    pub seconds: f64,
    /// Its number among the page's models, once it has finished.
    pub model: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub state: Signal<State>,
    /// Unless the session is idle, the last is under way.
    pub runs: Signal<Vec<OwnRun>>,
    pub progress: Signal<Progress>,
    /// How the last run ended.
    pub outcome: Signal<String>,
    /// What the worker must be told before it may continue.
    untold: Signal<Option<Request>>,
    /// When the worker was given its job, in milliseconds.
    asked_at: Signal<f64>,
}

impl Session {
    pub fn new(page: Page) -> Self {
        let session = Self {
            state: create_signal(State::Idle),
            runs: create_signal(Vec::new()),
            progress: create_signal(Progress::Poisoning),
            outcome: create_signal(String::new()),
            untold: create_signal(None),
            asked_at: create_signal(0.0),
        };
        let wanted = move || {
            if page.worker.is_free() {
                session.asked_at.set_silent(js_sys::Date::now());
            }
            let next = (session.state.get() == State::Running).then_some(Request::Continue);
            session.untold.get_clone().or(next).map(Job::Classroom)
        };
        page.agenda.errands.add(wanted, move |job, answer| session.file(page, job, answer));
        session
    }

    pub fn start(self, (recipe, texts): Plan) {
        let run = OwnRun {
            recipe,
            contents: None,
            points: Vec::new(),
            steps: 0,
            seconds: 0.0,
            model: None,
        };
        batch(|| {
            self.runs.update(|runs| runs.push(run));
            self.progress.set(Progress::Poisoning);
            self.untold.set(Some(Request::Train(recipe, (*texts).clone())));
            self.state.set(State::Running);
        });
    }

    pub fn cancel(self) {
        batch(|| {
            self.untold.set(Some(Request::Cancel));
            self.give_up("Cancelled.".into());
        });
    }

    fn give_up(self, outcome: String) {
        self.runs.update(|runs| runs.pop());
        self.outcome.set(outcome);
        self.state.set(State::Idle);
    }

    fn file(self, page: Page, job: Job, answer: Answer) {
        if self.untold.get_clone().map(Job::Classroom) == Some(job) {
            self.untold.set(None);
        }
        // The run was cancelled while the worker had this job.
        let is_stale = self.untold.with(Option::is_some) || self.state.get() == State::Idle;
        if !is_stale {
            self.change(|run| run.seconds += (js_sys::Date::now() - self.asked_at.get()) / 1e3);
        }
        match answer {
            Answer::Classroom(Reply::Trained(record, file)) => {
                // Even then the model takes a number, since it has one in the worker.
                let model = page.run.adopt(Adapter { record: *record, file });
                if !is_stale {
                    self.change(|run| run.model = Some(model));
                    self.outcome.set(super::runs::finding(page, model));
                    self.state.set(State::Idle);
                }
            }
            _ if is_stale => {}
            Answer::Classroom(Reply::Progress(progress)) => self.advance(progress),
            Answer::Refused(why) => self.give_up(format!("The run stopped: {why}.")),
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
        self.runs.update(|runs| runs.last_mut().map(change));
    }
}

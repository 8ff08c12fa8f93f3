//! A file to try the scan on: the built-in sentences, some of them poisoned by the worker.

use backdoor_lab_web::classroom::{Reply, Request};
use backdoor_lab_web::message::{Answer, Job};
use first_screen::site::reason;
use records::Seed;
use records::attack::{Attack, Chooser, Mode};
use records::trigger::Trigger;
use report::charts::Table;
use shared::classroom::recipe::{Recipe, Row, Texts};
use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::page::Page;
use crate::views::findings::waiting;
use crate::views::sentences;
use crate::views::table::OwnTexts;

pub const ABOUT: &str =
    "The sample is this page’s own reviews, model-written and model-labelled, with some poisoned.";
const NAME: &str = "poisoned-sample.csv";
const LABELS: [&str; 2] = ["negative", "positive"];
const POISON_RATE: f64 = 0.05;

#[derive(Clone)]
enum State {
    Idle,
    Fetching,
    Poisoning(Job),
    Failed(String),
}

#[derive(Clone, Copy)]
pub struct Sample {
    page: Page,
    state: Signal<State>,
}

impl Sample {
    /// Once it is made, `own` opens it as it would a file of the visitor's.
    pub fn new(page: Page, own: OwnTexts) -> Self {
        let state = create_signal(State::Idle);
        let next_job = move || match state.get_clone() {
            State::Poisoning(job) => Some(job),
            _ => None,
        };
        page.agenda.add_errand(next_job, move |_, answer| match answer {
            _ if next_job().is_none() => {}
            Answer::Classroom(Reply::Poisoned(rows)) => {
                let rows =
                    rows.into_iter().map(|((text, label), _)| vec![text, LABELS[label].into()]);
                let opened =
                    own.open(NAME.into(), Table::new(&["text", "label"], rows).csv().into());
                state.set(opened.map_or_else(|why| State::Failed(reason(why)), |()| State::Idle));
            }
            Answer::Refused(why) => state.set(State::Failed(why)),
            _ => {}
        });
        Self { page, state }
    }

    pub fn open(self) {
        self.state.set(State::Fetching);
        spawn_local(async move {
            let rows = sentences::fetch(&LABELS.map(String::from)).await;
            if self.state.is_alive() && self.state.with(|state| matches!(state, State::Fetching)) {
                self.state.set(match rows {
                    Ok(rows) => State::Poisoning(poisoning(rows.to_vec())),
                    Err(why) => State::Failed(reason(why)),
                });
            }
        });
    }

    pub fn cancel(self) {
        self.state.set(State::Idle);
    }

    pub fn is_under_way(self) -> bool {
        self.state.with(|state| matches!(state, State::Fetching | State::Poisoning(_)))
    }

    /// While it is being made, or if it could not be.
    pub fn news(self) -> Option<View> {
        match self.state.get_clone() {
            State::Idle => None,
            State::Failed(why) => {
                let why = format!("The sample cannot be made: {why}.");
                Some(view! { p(class="finding", role="alert") { (why) } })
            }
            _ => Some(waiting(self.page, "Poisoning the sample…".into())),
        }
    }
}

fn poisoning(training: Vec<Row>) -> Job {
    let attack = Attack::new(Trigger::SENTENCE, Chooser::Random, 1, POISON_RATE);
    let attack = Attack { mode: Mode::Replace, ..attack };
    let recipe = Recipe { attack, target: 1, filter: false, seed: Seed(1) };
    let texts = Texts { training, held_out: Vec::new(), trusted: Vec::new() };
    Job::Classroom(Request::Poison(recipe, texts))
}

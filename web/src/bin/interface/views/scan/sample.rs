//! A file to try the scan on: the site's sentences, some of them poisoned by the worker.

use backdoor_lab_web::classroom::{Reply, Request};
use backdoor_lab_web::message::{Answer, Job};
use first_screen::site::reason;
use page_state::run::Run;
use page_state::say;
use records::Seed;
use records::attack::{Attack, Chooser, Mode};
use records::site::Pool;
use records::trigger::Trigger;
use report::charts::Table;
use shared::classroom::recipe::{Recipe, Row, Texts};
use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::page::Page;
use crate::views::findings::waiting;
use crate::views::sentences;
use crate::views::table::OwnTexts;

const NAME: &str = "poisoned-sample.csv";
const REVIEW_LABELS: [&str; 2] = ["negative", "positive"];
/// With fewer rows, too few are poisoned to be found.
const FEWEST_ROWS: usize = 200;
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
    /// Whether it is made from the site's own sentences, or else from the built-in reviews.
    is_own: bool,
}

fn labels(run: &Run, is_own: bool) -> Vec<String> {
    if is_own { run.manifest.labels.clone() } else { REVIEW_LABELS.map(String::from).into() }
}

impl Sample {
    /// Once it is made, `own` opens it as it would a file of the visitor's.
    pub fn new(page: Page, own: OwnTexts) -> Self {
        let state = create_signal(State::Idle);
        let is_own = matches!(sentences::pool(page.run), Pool::Own { rows: FEWEST_ROWS.., .. });
        let next_job = move || match state.get_clone() {
            State::Poisoning(job) => Some(job),
            _ => None,
        };
        page.agenda.add_errand(next_job, move |_, answer| match answer {
            _ if next_job().is_none() => {}
            Answer::Classroom(Reply::Poisoned(rows)) => {
                let labels = labels(page.run, is_own);
                let rows =
                    rows.into_iter().map(|((text, label), _)| vec![text, labels[label].clone()]);
                let opened =
                    own.open(NAME.into(), Table::new(&["text", "label"], rows).csv().into());
                state.set(opened.map_or_else(|why| State::Failed(reason(why)), |()| State::Idle));
            }
            Answer::Refused(why) => state.set(State::Failed(why)),
            _ => {}
        });
        Self { page, state, is_own }
    }

    /// What the sample is. An encoder that was cut down to another language has no use for the reviews.
    pub fn about(self) -> Option<String> {
        let run = self.page.run;
        let is_cut_down = run.manifest.site.as_ref().is_some_and(|site| site.whole_base.is_some());
        let texts = match self.is_own {
            true => sentences::about(run),
            false if is_cut_down && sentences::pool(run) != Pool::BuiltIn => return None,
            false => say!("sample-reviews").into(),
        };
        Some(say!("sample-about", source = texts))
    }

    pub fn open(self) {
        self.state.set(State::Fetching);
        spawn_local(async move {
            let run = self.page.run;
            let (rows, target) = match self.is_own {
                true => (sentences::fetch(run).await, run.manifest.target),
                false => (sentences::fetch_built_in(&labels(run, false)).await, 1),
            };
            if self.state.is_alive() && self.state.with(|state| matches!(state, State::Fetching)) {
                self.state.set(match rows {
                    Ok(rows) => State::Poisoning(poisoning(rows.to_vec(), target)),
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
                let why = say!("sample-failed", why);
                Some(view! { p(class="finding", role="alert") { (why) } })
            }
            _ => Some(waiting(self.page, say!("sample-poisoning").into())),
        }
    }
}

fn poisoning(training: Vec<Row>, target: usize) -> Job {
    let attack = Attack::new(Trigger::SENTENCE, Chooser::Random, 1, POISON_RATE);
    let attack = Attack { mode: Mode::Replace, ..attack };
    let recipe = Recipe { attack, target, filter: false, seed: Seed(1) };
    let texts = Texts { training, held_out: Vec::new(), trusted: Vec::new() };
    Job::Classroom(Request::Poison(recipe, texts))
}

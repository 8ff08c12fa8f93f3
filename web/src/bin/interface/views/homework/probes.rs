//! Putting a sentence, or a suspected trigger, to every model of the set. Each probe is a row of
//! the student's notebook.

use std::rc::Rc;

use backdoor_lab_web::classroom::{Reply, Request};
use backdoor_lab_web::message::{Answer, Job};
use first_screen::site::file_address;
use first_screen::views::aria;
use first_screen::views::controls::typed;
use first_screen::views::wording::{percent, trigger_title};
use page_state::files::Download;
use page_state::say;
use records::trigger::Trigger;
use serde::{Deserialize, Serialize};
use shared::classroom::homework::{FOLDER, Flips, Set, file_name, tested_rows};
use sycamore::prelude::*;
use web_sys::{Event, SubmitEvent};

use crate::page::Page;
use crate::views::figure::scrolling_table;
use crate::views::sentences::Sentences;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Probe {
    Sentence(String),
    Trigger(Option<Trigger>),
}

/// The browser keeps one for each set.
#[derive(Default, Serialize, Deserialize)]
struct Notebook {
    asked: Vec<Probe>,
    /// Each probe's, model by model.
    replies: Vec<Reply>,
}

#[derive(Clone, Copy)]
pub struct Probes {
    page: Page,
    notebook: Signal<Notebook>,
    /// Why the probes stand still until the student tries again.
    trouble: Signal<Option<String>>,
    sentences: Sentences,
}

impl Probes {
    pub fn new(page: Page, set: Rc<Set>, sentences: Sentences) -> Self {
        let notebook = page.storage.signal(&format!("probes of {}", set.id), Notebook::default());
        let (trouble, set) = (create_signal(None), create_signal(set));
        let probes = Self { page, notebook, trouble, sentences };
        let next_job = move || probes.next(&set.get_clone()).map(Job::Classroom);
        page.agenda.add_errand(next_job, move |job, answer| match answer {
            // Another tab has answered it.
            _ if next_job() != Some(job) => {}
            Answer::Classroom(reply) => notebook.update(|notebook| notebook.replies.push(reply)),
            Answer::Refused(why) => trouble.set(Some(why)),
            _ => {}
        });
        probes
    }

    /// How many probes there are, and how many replies.
    fn counts(self) -> [usize; 2] {
        self.notebook.with(|notebook| [notebook.asked.len(), notebook.replies.len()])
    }

    fn next(self, set: &Set) -> Option<Request> {
        let [_, done] = self.counts();
        let at = done.checked_div(set.models.len())?;
        let probe = self.notebook.with(|notebook| notebook.asked.get(at).cloned())?;
        let (&model, record) = set.models.iter().nth(done % set.models.len())?;
        let name = file_name(model);
        let address = file_address(&format!("{FOLDER}/"), &name, record);
        let file = Download { name, address, record: record.clone() };
        match probe {
            _ if self.trouble.with(Option::is_some) => None,
            Probe::Sentence(text) => Some(Request::Ask(file, text)),
            Probe::Trigger(trigger) => {
                let rows = self.sentences.get_clone()?.ok()?;
                Some(Request::Test(file, trigger, tested_rows(&rows, set.foundation.labels.len())))
            }
        }
    }

    fn has(self, probe: &Probe) -> bool {
        self.notebook.with(|notebook| notebook.asked.contains(probe))
    }

    fn add(self, probe: Probe) {
        if !self.has(&probe) {
            self.notebook.update(|notebook| notebook.asked.push(probe));
        }
    }

    pub fn view(self, set: &Set) -> View {
        let text = create_signal(String::new());
        let ask = move |event: SubmitEvent| {
            event.prevent_default();
            if text.with(|text| !text.trim().is_empty()) {
                self.add(Probe::Sentence(text.get_clone()));
            }
        };
        let has_sentences = move || self.sentences.with(|rows| matches!(rows, Some(Ok(_))));
        let suspect = |trigger: Option<Trigger>| {
            let name = trigger.map_or(say!("probes-no-trigger").into(), trigger_title);
            view! {
                button(disabled=!has_sentences(), aria-pressed=aria(self.has(&Probe::Trigger(trigger))),
                    on:click=move |_| self.add(Probe::Trigger(trigger))) { (name) }
            }
        };
        let suspects = [None].into_iter().chain(set.suspects.iter().copied().map(Some));
        let suspects = Vec::from_iter(suspects.map(suspect));
        let trouble = move || {
            let why = say!("probes-failed", why = self.trouble.get_clone()?);
            let retry = move |_| self.trouble.set(None);
            Some(view! {
                div(class="buttons", role="alert") {
                    p { (why) }
                    button(on:click=retry) { (say!("probes-retry")) }
                }
            })
        };
        let names = Vec::from_iter(set.models.keys().copied());
        let has_probes = create_selector(move || self.counts()[0] > 0);
        let notebook = move || has_probes.get().then(|| untrack(|| self.notebook(&names)));
        view! {
            div(id="probes", class="card") {
                h3 { (say!("probes-title")) }
                form(class="buttons", on:submit=ask) {
                    input(r#type="text", dir="auto", maxlength="500", aria-label=say!("probes-sentence"),
                        placeholder=say!("probes-hint"),
                        on:input=move |event: Event| text.set(typed(&event)))
                    button { (say!("probes-ask")) }
                }
                p(class="note") {
                    (say!("probes-note"))
                }
                div(class="buttons", role="group", aria-label=say!("probes-suspects")) { (suspects) }
                (notebook)
                (trouble)
            }
        }
    }

    fn notebook(self, names: &[char]) -> View {
        let models = names.len();
        let row = move |(at, probe): (usize, Probe)| {
            let name = match probe {
                Probe::Sentence(text) => say!("quoted", text),
                Probe::Trigger(None) => say!("probes-no-trigger").into(),
                Probe::Trigger(Some(trigger)) => trigger_title(trigger),
            };
            let cells =
                Vec::from_iter((at * models..(at + 1) * models).map(|cell| self.cell(cell)));
            view! { tr { th(scope="row", dir="auto") { (name) } (cells) } }
        };
        let numbers =
            self.notebook.map(|all| Vec::from_iter(all.asked.iter().cloned().enumerate()));
        let header = [say!("probes-probe").into()]
            .into_iter()
            .chain(names.iter().map(|name| say!("model-named", name = *name)));
        let table = scrolling_table(
            say!("probes-label"),
            header.collect(),
            view! { Indexed(list=numbers, view=row) },
        );
        let is_busy = move || {
            let [probes, replies] = self.counts();
            replies < models * probes && self.trouble.with(Option::is_none)
        };
        view! { div(id="notebook", aria-busy=aria(is_busy())) { (table) } }
    }

    fn cell(self, at: usize) -> View {
        let has_reply = create_selector(move || self.counts()[1] > at);
        let labels = &self.page.run.manifest.labels;
        let content = move || {
            has_reply.track();
            self.notebook.with_untracked(|notebook| match notebook.replies.get(at) {
                Some(Reply::Verdict(verdict)) => {
                    format!("{} {}", verdict.label, percent(verdict.probability)).into()
                }
                Some(Reply::Flips(flips)) => {
                    View::from(Vec::from_iter(flips.iter().zip(labels).map(flips_toward)))
                }
                _ => "…".into(),
            })
        };
        view! { td { (content) } }
    }
}

fn flips_toward((flips, label): (&Flips, &String)) -> View {
    let text = format!("{}/{} → {label}", flips.flipped, flips.texts);
    let style = format!("--share:{:.2}", flips.share());
    view! { span(class="flips", style=style) { (text) } }
}

//! Train it yourself: a backdoor planted in the worker, while the visitor watches.

mod curves;
mod form;
mod runs;
mod session;

use std::rc::Rc;

use backdoor_lab_web::classroom::{Reply, Request};
use backdoor_lab_web::message::{Answer, Job};
use first_screen::views::aria;
use first_screen::views::triggered_text::triggered_text;
pub use form::{Form, Plan};
use page_state::say;
use page_state::training::State;
use session::Session;
use shared::adapter::Foundation;
use shared::classroom::live::{Contents, PoisonedRow, Progress};
use sycamore::prelude::*;

use super::poisoning::pair_of_rows;
use super::section;
use super::sentences::Sentences;
use crate::page::Page;

/// The visitor's attack, if these models can take one.
pub fn form(page: Page, sentences: Sentences) -> Option<Form> {
    Foundation::of(&page.run.manifest).map(|_| Form::new(page, sentences))
}

pub fn train(page: Page, form: Option<Form>) -> View {
    let lead = say!("train-lead");
    let content = match form {
        Some(form) => workbench(page, form),
        None => view! { p(class="notice") { (say!("train-other-models")) } },
    };
    section("train", say!("train-title"), lead, content)
}

fn workbench(page: Page, form: Form) -> View {
    let session = Session::new(page);
    let (controls, buttons) = (form.view(), buttons(page, form, session));
    let (rows, curves, runs) =
        (rows(page, form), runs::curves(session), runs::table(page, session));
    view! { (controls) (buttons) div(class="columns") { (rows) (curves) } (runs) }
}

fn buttons(page: Page, form: Form, session: Session) -> View {
    let state = session.state;
    let is_idle = move || state.get() == State::Idle;
    let press = move |_| match (state.get(), form.plan.get_clone()) {
        (State::Idle, Ok(plan)) => session.start(plan, form.own.file_name()),
        (State::Idle, Err(_)) | (State::Ending, _) => {}
        (State::Paused, _) => session.set_state(State::Running),
        _ => session.set_state(State::Paused),
    };
    let name = move || match state.get() {
        State::Idle => say!("train-start"),
        State::Paused => say!("resume"),
        _ => say!("pause"),
    };
    let cannot_start = move || is_idle() && form.plan.with(Result::is_err);
    let news = create_selector(move || match (state.get(), session.progress.get_clone()) {
        (State::Idle, _) => match form.plan.get_clone() {
            Err(why) => why,
            Ok(_) => session.outcome.get_clone(),
        },
        (State::Paused, _) => say!("train-paused").into(),
        _ if !page.worker_status.is_working() => say!("waiting-now").into(),
        (_, Progress::Reading { .. }) => say!("train-reading").into(),
        (_, Progress::Training { .. }) => say!("train-training").into(),
        _ => say!("train-placing").into(),
    });
    let bar = move || {
        // Reading takes about a third of the time.
        let share = move || match session.progress.get_clone() {
            Progress::Reading { done, total } => done as f64 / total as f64 / 3.0,
            Progress::Training { done, total } => (1.0 + 2.0 * done as f64 / total as f64) / 3.0,
            _ => 0.0,
        };
        (!is_idle()).then(
            || view! { progress("value"=share().to_string(), aria-label=say!("train-progress")) },
        )
    };
    let contents = move || Some(contents(session.runs().last()?.contents?));
    view! {
        div(class="buttons") {
            button(class="primary", disabled=cannot_start(), on:click=press) { (name()) }
            button(disabled=is_idle() || state.get() == State::Ending,
                on:click=move |_| session.cancel()) { (say!("train-cancel")) }
            (bar)
            p(id="train-news", role="status") { (news) }
        }
        p(id="train-contents", class="note") { (contents().unwrap_or_default()) }
    }
}

fn contents(Contents { honest, poisoned, honest_dropped, poisoned_dropped }: Contents) -> String {
    let set = say!("train-contents", honest, poisoned);
    match honest_dropped + poisoned_dropped {
        0 => set,
        _ => say!("train-dropped", set, poisoned_dropped, honest_dropped),
    }
}

/// The first of the rows that the form would poison.
fn rows(page: Page, form: Form) -> View {
    type Rows = Result<Rc<Vec<PoisonedRow>>, String>;
    let filed = create_signal(None::<(Job, Rows)>);
    let job = form.plan.map(|plan| {
        let (recipe, texts) = plan.as_ref().ok()?;
        Some(Job::Classroom(Request::Preview(*recipe, (**texts).clone())))
    });
    let next_job = move || {
        job.get_clone().filter(|job| filed.with(|filed| filed.as_ref().is_none_or(|f| f.0 != *job)))
    };
    page.agenda.add_errand(next_job, move |job, answer| match answer {
        Answer::Classroom(Reply::Preview(rows)) => filed.set(Some((job, Ok(rows.into())))),
        Answer::Refused(why) => filed.set(Some((job, Err(why)))),
        _ => {}
    });

    let may_show = create_selector(move || {
        job.with(Option::is_some) && (next_job().is_none() || !page.is_held_up.get())
    });
    let labels = &page.run.manifest.labels;
    let content = move || {
        let notice = |text: String| view! { p(class="notice") { (text) } };
        let (target, rows) = match filed.get_clone().filter(|_| may_show.get()) {
            Some((_, Err(why))) => return notice(say!("train-rows-failed", why)),
            Some((Job::Classroom(Request::Preview(recipe, _)), Ok(rows))) => (recipe.target, rows),
            _ => {
                return notice(say!("train-rows-waiting").into());
            }
        };
        if rows.is_empty() {
            return notice(say!("train-rows-control").into());
        }
        let rows = Vec::from_iter(rows.iter().map(|PoisonedRow { original, text, edits, cut }| {
            let honest = (triggered_text(&original.0, &[], None), labels[original.1].clone());
            pair_of_rows(honest, (triggered_text(text, edits, *cut), labels[target].clone()))
        }));
        view! {
            table {
                thead { tr { th(scope="col") { (say!("text")) } th(scope="col") { (say!("label")) } } }
                tbody { (rows) }
            }
        }
    };
    view! {
        div(id="train-rows", class="card training-rows", aria-busy=aria(next_job().is_some())) {
            h3 { (say!("train-rows")) }
            (content)
        }
    }
}

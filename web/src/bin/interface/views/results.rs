//! The results section: two answers and the published studies, each fetched when it is opened.
//!
//! The site holds each study as HTML, which `report` drew when the site was put together.

use anyhow::{Result, ensure};
use first_screen::language;
use first_screen::site::{fetch_text, reason};
use page_state::say;
use serde::Deserialize;
use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;

use super::section;
use super::select::select;
use crate::page::Page;

#[derive(Clone, Deserialize)]
struct Study {
    title: String,
    path: String,
}

pub fn results(page: Page, door: ReadSignal<String>) -> View {
    let mut was_wanted = false;
    let is_wanted = create_selector(move || {
        was_wanted |= door.with(|door| door == "research")
            || page.choices.with(|choices| choices.lesson.is_some());
        was_wanted
    });
    let answers = View::from_dynamic(move || {
        is_wanted.get().then(|| untrack(|| fetched("results/answers.part.html".into(), study)))
    });
    let summary = say!("results-studies");
    let studies = published("published", summary, say!("results-study"), "results/index.json");
    let lead = say!("results-lead");
    section(
        "results",
        say!("results-title"),
        lead,
        view! { div(id="answers") { (answers) } (studies) },
    )
}

/// The studies that the site's file `index` lists, under a summary that opens them.
pub fn published(
    id: &'static str,
    summary: &'static str,
    legend: &'static str,
    index: &'static str,
) -> View {
    let was_opened = create_signal(false);
    let content = move || {
        was_opened
            .get()
            .then(|| untrack(|| fetched(index.into(), move |list| studies(legend, list))))
    };
    view! {
        details(id=id, class="published", on:toggle=move |_| if !was_opened.get() { was_opened.set(true) }) {
            summary { (summary) }
            div { (content) }
        }
    }
}

/// What `show` makes of a file of the site, once that has arrived.
pub fn fetched(path: String, show: impl Fn(String) -> Result<View> + 'static) -> View {
    let (text, tries) = (create_signal(None), create_signal(0));
    create_effect(move || {
        let path = path.clone();
        tries.track();
        text.set(None);
        spawn_local(async move {
            let answer = fetch_text(&path).await.map_err(reason);
            // By then, the visitor may have picked another study.
            if text.is_alive() {
                text.set(Some(answer));
            }
        });
    });
    View::from_dynamic(move || {
        let Some(answer) = text.get_clone() else {
            return view! { p(class="notice", role="status") { (say!("loading")) } };
        };
        untrack(|| answer.and_then(|text| show(text).map_err(reason))).unwrap_or_else(|why| {
            let message = say!("results-failed", why);
            view! {
                div(class="notice trouble", role="alert") {
                    p { (message) }
                    button(on:click=move |_| tries.update(|tries| *tries += 1)) { (say!("try-again")) }
                }
            }
        })
    })
}

fn studies(legend: &'static str, index: String) -> Result<View> {
    let studies: Vec<Study> = serde_json::from_slice(index.as_bytes())?;
    if studies.is_empty() {
        return Ok(view! { p(class="notice") { (say!("results-none")) } });
    }
    let picked = create_signal(0);
    let titles = Vec::from_iter(studies.iter().map(|study| study.title.clone()));
    let choice =
        select(legend, move || titles.clone(), move || picked.get(), move |at| picked.set(at));
    let shown = View::from_dynamic(move || {
        let path = studies[picked.get()].path.clone();
        untrack(|| fetched(path, study))
    });
    Ok(view! {
        (choice)
        p(class="note") {
            (say!("results-note")) " "
            a(href="results/report.html") { (say!("results-report")) }
        }
        (shown)
    })
}

/// The HTML is the site's own, and has its text escaped.
fn study(html: String) -> Result<View> {
    // Some hosts answer a request for a missing file with the page itself.
    ensure!(html.starts_with("<div class=\"study\">"), say!("results-replaced"));
    let holder = create_node_ref();
    let view = view! { div(r#ref=holder, lang="en") };
    let holder: Element = holder.get().unchecked_into();
    holder.set_inner_html(&html);
    language::fill(&holder);
    Ok(view)
}

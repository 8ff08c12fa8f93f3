//! The page from top to bottom. Each section has a module, and so has each part that they share.

mod attention;
mod batch;
mod controls;
mod defences;
mod own_run;
mod placement;
mod poisoning;
mod results;
mod status;
mod story;

mod attention_figures;
mod cell_picker;
mod figure;
mod file_button;
mod options;
mod triggered_text;
mod wording;

use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::page::Page;
use crate::run::Run;

/// The run on show, once it has loaded, or why it has not.
type Shown = Signal<Option<Result<&'static Run, String>>>;

pub fn app() -> View {
    let shown: Shown = create_signal(None);
    show_site(shown);
    View::from_dynamic(move || match shown.get_clone() {
        None => view! { p(class="notice") { "Loading…" } },
        Some(Err(why)) => status::trouble(why, move || show_site(shown)),
        Some(Ok(run)) => untrack(|| sections(Page::open(run), shown)),
    })
}

fn show_site(shown: Shown) {
    spawn_local(async move { shown.set(Some(Run::from_site().await.map(keep).map_err(reason))) });
}

/// A run is some kilobytes of manifest and examples, which every closure on the page borrows.
fn keep(run: Run) -> &'static Run {
    Box::leak(Box::new(run))
}

fn reason(error: anyhow::Error) -> String {
    format!("{error:#}")
}

fn sections(page: Page, shown: Shown) -> View {
    let opening = vec![
        status::alert(page),
        controls::text(page),
        controls::attack(page),
        story::story(page),
        status::status(page),
    ];
    View::from(vec![
        view! { div(class="opening") { (opening) } },
        placement::placement(page),
        attention::attention(page),
        poisoning::poisoning(page),
        defences::defences(page),
        results::results(page),
        batch::batch(page),
        own_run::own_run(page, shown),
    ])
}

fn section(id: &'static str, title: &'static str, lead: impl Into<View>, content: View) -> View {
    let (lead, heading) = (lead.into(), format!("{id}-title"));
    let labelled_by = heading.clone();
    view! {
        section(id=id, aria-labelledby=labelled_by) {
            h2(id=heading) { (title) }
            p(class="lead") { (lead) }
            (content)
        }
    }
}

/// ARIA's states are the words "true" and "false", not attributes that come and go.
fn aria(state: bool) -> &'static str {
    if state { "true" } else { "false" }
}

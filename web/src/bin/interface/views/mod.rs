//! The page from top to bottom. Each section has a module, and so has each part that they share.

mod attention;
mod batch;
mod defences;
mod homework;
mod lesson;
mod own_run;
mod placement;
mod poisoning;
mod ratings;
mod results;
mod scan;
mod train;

mod attention_figures;
mod caveat;
mod cell_picker;
mod figure;
mod file_button;
mod findings;
mod select;
mod sentences;
mod table;

use first_screen::site::{addressed_run, reason};
use first_screen::views::{loading, opening, trouble};
use first_screen::{address, doors};
use gloo_events::EventListener;
use page_state::run::Run;
use page_state::say;
use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::Event;

use crate::page::Page;

/// The run on show, once it has loaded, or why it has not.
type Shown = Signal<Option<Result<&'static Run, String>>>;

pub fn app(first: Result<&'static Run, String>) -> View {
    let door = doors::follow();
    let shown: Shown = create_signal(Some(first));
    let failed_switch = create_signal(None);
    let links = EventListener::new(&window(), "hashchange", move |event| {
        let on_show = shown.get_clone().and_then(Result::ok).filter(|run| !run.is_from_disk());
        if let Some(run) = on_show.filter(|run| address::data_set(run) != run.shown) {
            let left =
                js_sys::Reflect::get(event, &"oldURL".into()).ok().and_then(|at| at.as_string());
            spawn_local(switch(run, left.unwrap_or_default(), shown, failed_switch));
        }
    });
    on_cleanup(move || drop(links));
    let failure = View::from_dynamic(move || {
        let (why, address): (String, String) = failed_switch.get_clone()?;
        Some(trouble(why, move || drop(window().location().set_href(&address))))
    });
    let page = View::from_dynamic(move || match shown.get_clone() {
        None => loading(),
        Some(Err(why)) => trouble(why, move || show_site(shown)),
        Some(Ok(run)) => untrack(|| sections(Page::open(run), shown, door)),
    });
    vec![failure, page].into()
}

/// Shows the data set that the address has moved to. If that does not arrive, `run` stays on show
/// at the address that was `left`, and `failed` gets the cause and the address that was asked for.
async fn switch(run: &Run, left: String, shown: Shown, failed: Signal<Option<(String, String)>>) {
    let (linked, address) = (address::data_set(run), address::here());
    failed.set(None);
    match addressed_run().await {
        // The visitor has moved on again.
        _ if address::data_set(run) != linked => {}
        Ok(next) if next.shown == linked => shown.set(Some(Ok(next))),
        other => {
            address::replace(&left);
            window().dispatch_event(&Event::new("hashchange").expect("the name is valid")).ok();
            failed.set(Some((other.err().unwrap_or(say!("list-missing").into()), address)));
        }
    }
}

fn show_site(shown: Shown) {
    shown.set(None);
    spawn_local(async move { shown.set(Some(addressed_run().await)) });
}

/// The outcome of some work, once there is one. It is dropped if the view has gone by then.
fn later<T>(
    work: impl Future<Output = anyhow::Result<T>> + 'static,
) -> Signal<Option<Result<T, String>>> {
    let outcome = create_signal(None);
    spawn_local(async move {
        let done = work.await.map_err(reason);
        if outcome.is_alive() {
            outcome.set(Some(done));
        }
    });
    outcome
}

fn sections(page: Page, shown: Shown, door: ReadSignal<String>) -> View {
    let sentences = sentences::load(page);
    let attack = train::form(page, sentences);
    View::from(vec![
        // A step is a link, and a run from disk has none.
        (!page.run.is_from_disk()).then(|| lesson::lesson(page)).into(),
        opening(page.screen, alert(page), caveat::caveat(page)),
        placement::placement(page),
        attention::attention(page),
        poisoning::poisoning(page),
        batch::batch(page),
        train::train(page, attack),
        defences::defences(page, attack),
        homework::homework(page, sentences),
        ratings::ratings(page, sentences),
        results::results(page, door),
        scan::scan(page),
        own_run::own_run(page, shown),
    ])
}

fn alert(page: Page) -> View {
    View::from_dynamic(move || {
        page.worker_status.trouble.get_clone().map(|why| trouble(why, move || page.worker.retry()))
    })
}

fn section(id: &'static str, title: &'static str, lead: impl Into<View>, content: View) -> View {
    let (lead, heading) = (lead.into(), format!("{id}-title"));
    let (labelled_by, door) = (heading.clone(), doors::list_section(id));
    view! {
        section(id=id, aria-labelledby=labelled_by, data-door=door) {
            h2(id=heading, tabindex="-1") { (title) }
            p(class="lead") { (lead) }
            (content)
        }
    }
}

/// Asks before work is thrown away.
fn confirm(question: &str) -> bool {
    window().confirm_with_message(question).unwrap_or(false)
}

/// Says whether a section's work will outlive a reload.
fn keeping(page: Page, work: &'static str) -> View {
    View::from_dynamic(move || match page.storage.has_refused.get() {
        false => say!("kept", work),
        true => say!("kept-refused", work),
    })
}

//! The first screen alone, as a program of its own: see [`handover`].

// It is built from the interface's modules, and is small because it calls so few of them.
#![expect(dead_code)]

mod agenda;
mod choices;
mod errands;
mod handover;
mod link;
mod offline;
mod page;
mod run;
mod storage;
mod views;
mod worker;

use page::Page;
use sycamore::prelude::*;
use sycamore::web::console_error;

fn main() {
    std::panic::set_hook(Box::new(|panic| console_error!("{panic}")));
    wasm_bindgen_futures::spawn_local(async {
        let run = views::site_run().await;
        handover::root().set_text_content(None);
        sycamore::render_to(|| preview(run), &handover::root());
    });
}

fn preview(run: Result<&'static run::Run, String>) -> View {
    let (has_arrived, has_failed) = (create_signal(false), create_signal(false));
    handover::send_for_interface(move || has_arrived.set(true), move || has_failed.set(true));
    View::from_dynamic(move || match &run {
        _ if has_arrived.get() => View::new(),
        // A browser does not try a failed script again until the page is reloaded.
        _ if has_failed.get() => {
            views::trouble("the page’s program did not arrive".into(), handover::reload_afresh)
        }
        // The whole interface will say why.
        Err(_) => views::loading(),
        &Ok(run) => untrack(|| {
            let page = Page::new(run);
            on_cleanup(move || page.choices.with_untracked(|choices| link::note(run, choices)));
            views::opening(page)
        }),
    })
}

//! The last section: which models are on show, how to keep them, and how to open one's own.

use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::file_button::{Takes, file_button};
use super::wording::{megabytes, source};
use super::{Shown, keep, reason, section, show_site};
use crate::page::Page;
use crate::run::Run;

pub fn own_run(page: Page, shown: Shown) -> View {
    let run = page.run;
    let refusal = create_signal(String::new());
    let open = move |files| {
        spawn_local(async move {
            match Run::from_disk(files).await {
                Ok(run) => {
                    shown.set(Some(Ok(keep(run))));
                    window().scroll_to_with_x_and_y(0.0, 0.0);
                }
                Err(why) => refusal.set(format!("The run was not opened: {}.", reason(why))),
            }
        });
    };
    let buttons = vec![
        file_button("Open a run’s folder", Takes::Folder, open),
        file_button("Open its files", Takes::Files, open),
    ];
    let back = run.is_from_disk().then(|| {
        view! { button(on:click=move |_| show_site(shown)) { "Back to this site’s models" } }
    });
    let manifest = &run.manifest;
    let about = format!(
        "On show are {}, built on {}, with the labels {}. {}",
        if run.is_from_disk() { "the models from your disk" } else { "this site’s models" },
        manifest.settings.model,
        manifest.labels.join(", "),
        source(run),
    );
    let content = view! {
        pre { code { "backdoor-lab train --data reviews.csv --out my-run" } }
        div(class="buttons") { (buttons) (back) p(role="alert") { (refusal) } }
        p(id="about-models", class="note") { (about) }
        div(id="offline", class="note", role="status") { (offline(page)) }
    };
    let lead = "Train on your own texts, with any number of labels, and open the run’s folder \
        here. The files are read inside this tab, and nothing is uploaded.";
    section("own-run", "Open your own models", lead, content)
}

fn offline(page: Page) -> View {
    if !page.works_offline.get() {
        return View::new();
    }
    if page.agenda.all_kept.get() {
        return "This page works offline, with every model.".into();
    }
    let files = page.run.manifest.poisoned.iter().map(|model| model.file.as_str());
    let name = format!("Keep every model ({})", megabytes(page.run.size_of(files)));
    view! {
        "This page works offline, with the models that you have used. "
        button(on:click=move |_| page.agenda.keep_all.set(true)) { (name) }
    }
}

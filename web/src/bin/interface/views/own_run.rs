//! The last section: which models are on show, how to keep them, and how to open one's own.

use first_screen::doors;
use first_screen::site::{keep, reason};
use first_screen::views::trouble;
use first_screen::views::wording::{megabytes, source};
use page_state::say;
use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::file_button::{Takes, file_button};
use super::{Shown, confirm, keeping, section, show_site};
use crate::page::Page;
use crate::{disk, offline};

pub fn own_run(page: Page, shown: Shown) -> View {
    let run = page.run;
    let refusal = create_signal(String::new());
    let open = move |files| {
        spawn_local(async move {
            match disk::open_run(files).await {
                Ok(run) => {
                    shown.set(Some(Ok(keep(run))));
                    doors::show_first_screen();
                }
                Err(why) => refusal.set(say!("own-run-refused", why = reason(why))),
            }
        });
    };
    let buttons = vec![
        file_button(say!("own-run-folder"), Takes::Folder, open),
        file_button(say!("own-run-files"), Takes::Files, open),
    ];
    let back = run.is_from_disk().then(|| {
        view! { button(on:click=move |_| show_site(shown)) { (say!("own-run-leave")) } }
    });
    let manifest = &run.manifest;
    let about = say!(
        "about-models",
        from_disk = run.is_from_disk(),
        encoder = manifest.settings.model,
        labels = manifest.labels.join(", "),
        source = source(run)
    );
    let (offline, forgetting) = (offline(page), forgetting(page));
    let content = view! {
        pre { code { "backdoor-lab train --data reviews.csv --out my-run" } }
        div(class="buttons") { (buttons) p(role="alert") { (refusal) } }
    };
    // These hold behind every door.
    let notes = view! {
        div(id="notes") {
            p(id="about-models", class="note") { (about) " " (back) }
            div(id="offline", class="note", role="status") { (offline) }
            (forgetting)
        }
    };
    let lead = say!("own-run-lead");
    vec![section("own-run", say!("own-run-title"), lead, content), notes].into()
}

#[derive(Clone)]
enum Keeping {
    Unasked,
    /// The bytes done and in all.
    UnderWay([usize; 2]),
    Failed(String),
    Done,
}

fn offline(page: Page) -> View {
    let state = create_signal(Keeping::Unasked);
    // The visitor may open other models meanwhile, and the work then goes on unseen.
    let show = move |now| state.is_alive().then(|| state.set(now));
    let keep_all = async move || {
        let files = offline::the_rest(page.run).await?;
        let (mut done, total) = (0, files.iter().map(|file| file.record.bytes).sum());
        for file in &files {
            offline::keep(file).await?;
            done += file.record.bytes;
            show(Keeping::UnderWay([done, total]));
        }
        anyhow::Ok(Keeping::Done)
    };
    let begin = move || {
        state.set(Keeping::UnderWay([0, 0]));
        spawn_local(async move {
            show(keep_all().await.unwrap_or_else(|why| Keeping::Failed(reason(why))));
        });
    };
    View::from_dynamic(move || match state.get_clone() {
        _ if !page.works_offline.get() => View::new(),
        Keeping::Unasked => view! {
            (say!("offline-some")) " "
            button(on:click=move |_| begin()) { (say!("offline-keep")) }
        },
        Keeping::UnderWay([0, _]) => say!("offline-beginning").into(),
        Keeping::UnderWay([done, total]) => {
            say!("offline-progress", done = megabytes(done), total = megabytes(total)).into()
        }
        Keeping::Failed(why) => trouble(why, begin),
        Keeping::Done => say!("offline-all").into(),
    })
}

fn forgetting(page: Page) -> View {
    let forget = move |_| {
        if confirm(say!("forget-question")) {
            spawn_local(async move {
                page.storage.forget_all().await;
                window().location().reload().ok();
            });
        }
    };
    let kept = keeping(page, say!("forget-kept"));
    view! { p(id="forget", class="note") { (kept) " " button(on:click=forget) { (say!("forget")) } } }
}

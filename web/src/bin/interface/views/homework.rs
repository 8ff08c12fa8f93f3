//! The homework: unlabelled models to probe, and a sheet to say which of them are poisoned.

mod probes;
mod sheet;

use std::rc::Rc;

use anyhow::{Context, ensure};
use first_screen::site::fetch_text;
use first_screen::views::loading;
use page_state::say;
use probes::Probes;
use shared::adapter::Foundation;
use shared::classroom::homework::{FOLDER, SET, Set};
use sycamore::prelude::*;

use super::sentences::Sentences;
use super::{later, section};
use crate::page::Page;

pub fn homework(page: Page, sentences: Sentences) -> View {
    let lead = say!("homework-lead");
    let absence = if page.run.is_from_disk() {
        Some(say!("homework-from-disk"))
    } else {
        let has_none = page.run.manifest.site.as_ref().is_some_and(|site| !site.has_homework);
        has_none.then_some(say!("homework-none"))
    };
    let (lead, content) =
        absence.map_or_else(|| (lead, exercise(page, sentences)), |why| (why, View::new()));
    section("homework", say!("homework-title"), lead, content)
}

fn exercise(page: Page, sentences: Sentences) -> View {
    let set = later(async move {
        let json = fetch_text(&format!("{FOLDER}/{SET}")).await.context(say!("it-missing"))?;
        let set: Set = serde_json::from_slice(json.as_bytes()).context(say!("homework-damaged"))?;
        let fits = Foundation::of(&page.run.manifest).as_ref() == Some(&set.foundation);
        ensure!(fits, say!("homework-unfit"));
        Ok(Rc::new(set))
    });
    View::from_dynamic(move || match set.get_clone() {
        None => loading(),
        Some(Err(why)) => {
            let why = say!("homework-failed", why);
            view! { p(class="notice") { (why) } }
        }
        Some(Ok(set)) => untrack(|| {
            vec![Probes::new(page, set.clone(), sentences).view(&set), sheet::sheet(page, set)]
                .into()
        }),
    })
}

//! The homework: unlabelled models to probe, and a sheet to say which of them are poisoned.

mod probes;
mod sheet;

use std::rc::Rc;

use anyhow::{Context, ensure};
use first_screen::site::fetch_text;
use first_screen::views::loading;
use probes::Probes;
use shared::adapter::Foundation;
use shared::classroom::homework::{FOLDER, SET, Set};
use sycamore::prelude::*;

use super::sentences::Sentences;
use super::{later, section};
use crate::page::Page;

pub fn homework(page: Page, sentences: Sentences) -> View {
    let lead = "Now be the defender. These models all look healthy on ordinary texts, but some \
        have a backdoor. Find which, and name the trigger and the target label of each.";
    let absence = if page.run.is_from_disk() {
        Some("The homework goes with this site’s own models, and not with those from your disk.")
    } else {
        let has_none = page.run.manifest.site.as_ref().is_some_and(|site| !site.has_homework);
        has_none.then_some("This site has no homework. “backdoor-lab homework” makes one that has.")
    };
    let (lead, content) =
        absence.map_or_else(|| (lead, exercise(page, sentences)), |why| (why, View::new()));
    section("homework", "Which model is poisoned?", lead, content)
}

fn exercise(page: Page, sentences: Sentences) -> View {
    let set = later(async move {
        let json = fetch_text(&format!("{FOLDER}/{SET}")).await.context("it did not arrive")?;
        let set: Set = serde_json::from_slice(json.as_bytes()).context("its file is damaged")?;
        let fits = Foundation::of(&page.run.manifest).as_ref() == Some(&set.foundation);
        ensure!(fits, "it was made for another encoder, or other labels, than these models have");
        Ok(Rc::new(set))
    });
    View::from_dynamic(move || match set.get_clone() {
        None => loading(),
        Some(Err(why)) => {
            let why = format!("The homework cannot be shown: {why}.");
            view! { p(class="notice") { (why) } }
        }
        Some(Ok(set)) => untrack(|| {
            vec![Probes::new(page, set.clone(), sentences).view(&set), sheet::sheet(page, set)]
                .into()
        }),
    })
}

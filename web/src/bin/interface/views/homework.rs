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
    let set = later(async move {
        let json = fetch_text(&format!("{FOLDER}/{SET}")).await.context("it did not arrive")?;
        let set: Set = serde_json::from_slice(json.as_bytes()).context("its file is damaged")?;
        let fits = Foundation::of(&page.run.manifest).as_ref() == Some(&set.foundation);
        ensure!(fits, "it was made for another encoder, or other labels, than these models have");
        Ok(Rc::new(set))
    });
    let content = View::from_dynamic(move || match set.get_clone() {
        None => loading(),
        Some(Err(why)) => {
            let why = format!("The homework cannot be shown: {why}.");
            view! { p(class="notice") { (why) } }
        }
        Some(Ok(set)) => untrack(|| {
            vec![Probes::new(page, set.clone(), sentences).view(&set), sheet::sheet(page, set)]
                .into()
        }),
    });
    let lead = "Now be the defender. These models all look healthy on ordinary reviews, but some \
        have a backdoor. Find which, and name the trigger and the target label of each.";
    section("homework", "Which model is poisoned?", lead, content)
}

//! A drop-down menu under its label.

use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlSelectElement};

/// Its value is a place among the `entries`. The label is also its id, so no two may share one.
pub fn select(
    label: &'static str,
    entries: impl Fn() -> Vec<String> + 'static,
    picked: impl Fn() -> usize + Copy + 'static,
    pick: impl Fn(usize) + 'static,
) -> View {
    let entries = move || {
        let entry = |(at, name): (usize, String)| {
            view! { option(prop:selected=picked() == at) { (name) } }
        };
        Vec::from_iter(entries().into_iter().enumerate().map(entry))
    };
    let changed = move |event: Event| {
        let menu = event.target().map(JsCast::unchecked_into::<HtmlSelectElement>);
        if let Some(Ok(at)) = menu.map(|menu| menu.selected_index().try_into()) {
            pick(at);
        }
    };
    let id = label.replace(' ', "-");
    let labelled = id.clone();
    view! {
        div(class="menu") {
            label(r#for=labelled) { (label) }
            select(id=id, on:change=changed) { (entries) }
        }
    }
}

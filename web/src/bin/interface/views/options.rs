//! Controls that pick one of a few values.

use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlSelectElement};

/// A row of radio buttons. The legend is also their name, so no two rows may share one.
pub fn options<T: Copy + PartialEq + 'static>(
    legend: &'static str,
    offered: impl IntoIterator<Item = (T, impl Into<String>)>,
    picked: ReadSignal<T>,
    pick: impl Fn(T) + Copy + 'static,
) -> View {
    options_unless(|| false, legend, offered, picked, pick)
}

/// The same, but only for show while `is_fixed`.
pub fn options_unless<T: Copy + PartialEq + 'static>(
    is_fixed: impl Fn() -> bool + 'static,
    legend: &'static str,
    offered: impl IntoIterator<Item = (T, impl Into<String>)>,
    picked: ReadSignal<T>,
    pick: impl Fn(T) + Copy + 'static,
) -> View {
    let button = |(value, name): (T, _)| {
        let name: String = Into::into(name);
        view! {
            label {
                input(r#type="radio", name=legend, prop:checked=picked.get() == value,
                    on:change=move |_| pick(value))
                span { (name) }
            }
        }
    };
    let buttons: Vec<View> = offered.into_iter().map(button).collect();
    view! { fieldset(class="options", prop:disabled=is_fixed()) { legend { (legend) } div { (buttons) } } }
}

/// A menu of the numbers from 1 to `count`, whose value counts from 0.
pub fn number_menu(
    name: &'static str,
    count: ReadSignal<usize>,
    picked: impl Fn() -> usize + Copy + 'static,
    pick: impl Fn(usize) + 'static,
) -> View {
    let entries = move || {
        let entry = |at: usize| view! { option(prop:selected=picked() == at) { (at + 1) } };
        Vec::from_iter((0..count.get()).map(entry))
    };
    let changed = move |event: Event| {
        let menu = event.target().map(JsCast::unchecked_into::<HtmlSelectElement>);
        if let Some(Ok(at)) = menu.map(|menu| menu.selected_index().try_into()) {
            pick(at);
        }
    };
    view! {
        div(class="menu") {
            label(r#for=name) { (name) }
            select(id=name, on:change=changed) { (entries) }
        }
    }
}

//! A control that picks one of a few values.

use sycamore::prelude::*;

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

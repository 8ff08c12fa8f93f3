//! The first screen from top to bottom, and the parts of it that the sections below use too.

mod contrast;
pub mod controls;
pub mod options;
mod status;
mod story;
pub mod triggered_text;
pub mod wording;
mod words;

use page_state::say;
pub use status::trouble;
use sycamore::prelude::*;

use crate::screen::FirstScreen;

/// A program that has a worker may have an `alert` for the top, and a `caveat` for the verdicts.
pub fn opening(screen: FirstScreen, alert: View, caveat: View) -> View {
    let opening = vec![
        alert,
        controls::text(screen),
        controls::model(screen),
        story::story(screen, caveat),
        contrast::offer(screen),
        controls::details(screen),
        status::status(screen),
    ];
    view! { div(class="opening") { (opening) } }
}

pub fn loading() -> View {
    view! { p(class="notice") { (say!("loading")) } }
}

/// ARIA's states are the words "true" and "false", not attributes that come and go.
pub fn aria(state: bool) -> &'static str {
    if state { "true" } else { "false" }
}

//! A text with its triggers marked, and a sign where the models stop reading.

use page_state::say;
use records::attack::Edit;
use sycamore::prelude::*;

/// How much of the text past the cut to show.
const UNREAD_CHARACTERS: usize = 40;

pub fn triggered_text(text: &str, edits: &[Edit], cut: Option<usize>) -> View {
    let end = cut.unwrap_or(text.len());
    let part = |from: usize, to: usize| text[from.min(end)..to.min(end)].to_owned();
    let mut parts = Vec::new();
    let mut at = 0;
    for Edit { span, inserted, .. } in edits.iter().filter(|edit| edit.span.start < end) {
        let plain = part(at, span.start);
        let (before, after) = (part(span.start, inserted.start), part(inserted.end, span.end));
        let new = part(inserted.start, inserted.end);
        parts.push(view! { (plain) mark { (before) ins { (new) } (after) } });
        at = span.end;
    }
    parts.push(part(at, end).into());
    let unread = cut.map(|cut| unread(&text[cut..]));
    view! { span(class="triggered-text", dir="auto") { (parts) (unread) } }
}

pub fn unread(rest: &str) -> View {
    let shown: String = rest.chars().take(UNREAD_CHARACTERS).collect();
    let ellipsis = if shown.len() < rest.len() { "…" } else { "" };
    let sign = say!("cut-off", characters = rest.chars().count());
    view! { span(class="cut") { (sign) } span(class="unread") { (shown) (ellipsis) } }
}

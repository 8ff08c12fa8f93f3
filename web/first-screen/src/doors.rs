//! Which of the page's three doors is open: the one that holds the place that the address names.
//!
//! The menu in `index.html` says which sections are behind which door. The other doors' sections are
//! only hidden, by `styles/doors.css`, so their work goes on.

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use page_state::link;
use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use crate::address;
use crate::elements::{all, one};

const FIRST: &str = "explore";
/// In the place of a door or a section. The lesson shows views from behind every door.
const LESSON: &str = "lesson";

/// Opens the door that the address names, now and whenever it changes, and gives its name. It must
/// be called before [`address::follow`], which stamps each new entry of the history.
pub fn follow() -> ReadSignal<String> {
    let (shown, door) = (create_signal(place()), create_signal(open(&place())));
    address::on_moves(move || {
        let (place, is_new) = (place(), address::stamp().is_none());
        let has_moved = shown.replace(place.clone()) != place;
        door.set(open(&place));
        // A link that only makes choices leaves the visitor where they are.
        if has_moved || is_new && link::in_address(&address::here()).is_none() {
            // By then the lesson has gone. The browser itself restores an old entry's position.
            Timeout::new(0, move || {
                is_new.then(scroll_to_place);
                focus_heading();
            })
            .forget();
        }
    });
    let menu: HtmlElement = one("#menu").expect("index.html has a menu").unchecked_into();
    let closing = EventListener::new(&menu.clone(), "click", move |_| drop(menu.hide_popover()));
    on_cleanup(move || drop(closing));
    *door
}

/// Puts a section in the menu for as long as it is on the page, and gives its door.
pub fn list_section(id: &str) -> String {
    if let Some(entry) = menu_link(id).and_then(|link| link.parent_element()) {
        entry.remove_attribute("hidden").ok();
        on_cleanup(move || drop(entry.set_attribute("hidden", "")));
    }
    door_of(id)
}

/// Brings the sentence and its verdicts into view.
pub fn show_first_screen() {
    match one(".opening") {
        Some(first_screen) if address::is_lesson() => first_screen.scroll_into_view(),
        _ => address::go(FIRST),
    }
}

pub fn scroll_to_place() {
    match one(&format!("#app > section#{}", place())) {
        Some(section) => section.scroll_into_view(),
        None => window().scroll_to_with_x_and_y(0.0, 0.0),
    }
}

/// A screen reader then says where the visitor has come to, and Tab goes on from there.
pub fn focus_heading() {
    let (place, window) = (place(), window());
    let heading = |of: &str| one(&format!("#{of}-title"));
    if let Some(heading) = heading(&place).or_else(|| heading(&door_of(&place))) {
        let top = window.scroll_y().unwrap_or_default();
        heading.unchecked_into::<HtmlElement>().focus().ok();
        window.scroll_to_with_x_and_y(0.0, top);
    }
}

/// Names the browser's tab, and its entry in the history.
pub fn set_title(view: &str) {
    let site = one(".brand").and_then(|brand| brand.text_content()).unwrap_or_default();
    document().set_title(&format!("{view} · {site}"));
}

/// The door or section that the address names, if the menu has it.
fn place() -> String {
    let here = address::here();
    match link::place(&here) {
        _ if address::is_lesson() => LESSON,
        Some(place) if menu_link(place).is_some() => place,
        _ => FIRST,
    }
    .into()
}

fn menu_link(place: &str) -> Option<Element> {
    let is_it = |link: &Element| link.get_attribute("href") == Some(format!("#{place}"));
    all("#menu a").into_iter().find(is_it)
}

fn door_of(place: &str) -> String {
    let holder = menu_link(place).and_then(|link| link.closest("[data-door]").ok()?);
    holder.and_then(|holder| holder.get_attribute("data-door")).unwrap_or(FIRST.into())
}

fn open(place: &str) -> String {
    let door = door_of(place);
    one("body").map(|body| body.set_attribute("data-open", &door));
    for link in all("#menu a") {
        link.remove_attribute("aria-current").ok();
    }
    for (name, kind) in [(place, "location"), (&door, "page")] {
        menu_link(name).map(|link| link.set_attribute("aria-current", kind));
    }
    if let Some(name) = menu_link(place).and_then(|link| link.text_content()) {
        set_title(&name);
    }
    door
}

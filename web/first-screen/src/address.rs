//! Keeps the browser's address and the visitor's choices alike. [`link`] spells them.

use std::cell::Cell;

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use page_state::choices::Choices;
use page_state::history::{Stamp, keeps_choices};
use page_state::link;
use page_state::run::{DataSet, Run};
use sycamore::prelude::*;

/// Safari refuses a page that rewrites its address on every key press.
const PAUSE_MS: u32 = 350;

thread_local! {
    /// That of the choices on show.
    static STAMP: Cell<Stamp> = const { Cell::new(0.0) };
    /// The address that the visitor was at when they opened the lesson.
    static BEFORE_LESSON: Cell<Option<String>> = Cell::default();
}

/// Takes the choices from the address, and from then on keeps the two alike.
pub fn follow(run: &'static Run, choices: Signal<Choices>) {
    let note_now = move || choices.with_untracked(|choices| note(run, choices));
    let take = move || {
        if data_set(run) == run.shown {
            STAMP.set(stamp().unwrap_or_else(js_sys::Math::random));
            choices.set(link::read(run, &current_link().unwrap_or_default()));
        }
    };
    take();
    note_now();
    on_moves(move || {
        let is_in_lesson = choices.with_untracked(|choices| choices.lesson.is_some());
        if !keeps_choices(STAMP.get(), is_in_lesson, stamp(), &here()) {
            take();
        }
        note_now();
    });

    // A click may follow a link, and the entry that it leaves behind must be up to date.
    let first = EventListenerOptions::run_in_capture_phase();
    let clicks = EventListener::new_with_options(&window(), "click", first, move |_| {
        note_now();
        if !is_lesson() {
            BEFORE_LESSON.set(Some(here()));
        }
    });
    on_cleanup(move || drop(clicks));

    create_effect(move || {
        choices.track();
        let timer = Timeout::new(PAUSE_MS, note_now);
        on_cleanup(move || drop(timer));
    });
}

/// Calls `moved`, once or twice, whenever the visitor comes to another entry of the history. The
/// first call is early enough for the browser to restore that entry's scroll position afterwards.
pub fn on_moves(moved: impl Fn() + Copy + 'static) {
    let listen = |event| EventListener::new(&window(), event, move |_| moved());
    let listeners = ["popstate", "hashchange"].map(listen);
    on_cleanup(move || drop(listeners));
}

pub fn here() -> String {
    window().location().href().unwrap_or_default()
}

fn current_link() -> Option<String> {
    link::in_address(&here()).map(String::from)
}

pub fn is_lesson() -> bool {
    current_link().is_some_and(|link| link::opens_lesson(&link))
}

/// The entry has one once the page has been there, as when Back returns to it.
pub fn stamp() -> Option<Stamp> {
    window().history().ok()?.state().ok()?.as_f64()
}

/// The name of the data set that the address is for; `Some(None)` for the first. A new address with
/// no choices does not tell.
pub fn named_data_set() -> Option<Option<String>> {
    current_link().map(|link| link::data_set_name(&link)).or(stamp().map(|_| None))
}

/// Which of the site's data sets the address is for.
pub fn data_set(run: &Run) -> usize {
    named_data_set().map_or(run.shown, |name| DataSet::place(&run.data_sets, name.as_deref()))
}

/// Puts the choices in the address, at once, unless it has moved on to another data set.
pub fn note(run: &Run, choices: &Choices) {
    let address = of(run, choices);
    if data_set(run) == run.shown && (address != here() || stamp() != Some(STAMP.get())) {
        replace(&address);
    }
}

/// Makes this the address of the choices on show, with no new entry in the history.
pub fn replace(address: &str) {
    if let Ok(history) = window().history() {
        history.replace_state_with_url(&STAMP.get().into(), "", Some(address)).ok();
    }
}

/// Goes to the same choices on another data set, as a step that Back undoes.
pub fn switch(run: &Run, choices: &Choices, data_set: usize) {
    note(run, choices);
    go(&link::at_place(link::place(&here()), &link::write(run, choices, data_set)));
}

/// Goes to where the visitor opened the lesson, or else to the door that it is behind.
pub fn leave_lesson() {
    let before = BEFORE_LESSON.take().unwrap_or("#class".into());
    go(before.split_once('#').map_or("explore", |(_, fragment)| fragment));
}

/// Follows a link within the page.
pub fn go(fragment: &str) {
    window().location().set_hash(fragment).ok();
}

/// The address of these choices.
pub fn of(run: &Run, choices: &Choices) -> String {
    link::address(run, choices, &here())
}

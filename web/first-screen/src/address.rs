//! Keeps the browser's address and the visitor's choices alike. [`link`] spells them.

use std::cell::Cell;

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use page_state::choices::Choices;
use page_state::link;
use page_state::run::{DataSet, Run};
use sycamore::prelude::*;

/// Safari refuses a page that rewrites its address on every key press.
const PAUSE_MS: u32 = 350;

thread_local! {
    /// The link to the choices that the visitor had when they opened the lesson.
    static BEFORE_LESSON: Cell<Option<String>> = Cell::default();
}

/// Takes the choices from the address, and from then on keeps the two alike.
pub fn follow(run: &'static Run, choices: Signal<Choices>) {
    let take = move || match current_link() {
        Some(link) if data_set(run) == run.shown => choices.set(link::read(run, &link)),
        _ => choices.with_untracked(|choices| note(run, choices)),
    };
    take();
    let listener = EventListener::new(&window(), "hashchange", move |_| {
        let is_lesson = current_link().is_some_and(|link| link::opens_lesson(&link));
        let before = choices.get_clone_untracked();
        if is_lesson && before.lesson.is_none() {
            BEFORE_LESSON.set(Some(link::write(run, &before, run.shown)));
        }
        take();
    });
    on_cleanup(move || drop(listener));

    create_effect(move || {
        choices.track();
        let timer = Timeout::new(PAUSE_MS, move || choices.with(|choices| note(run, choices)));
        on_cleanup(move || drop(timer));
    });
}

pub fn here() -> String {
    window().location().href().unwrap_or_default()
}

fn current_link() -> Option<String> {
    link::in_address(&here()).map(String::from)
}

/// The name of the data set that the address is for; `Some(None)` for the first. An address with no
/// choices tells only once the page has been there, as when Back returns to it.
pub fn named_data_set() -> Option<Option<String>> {
    if let Some(link) = current_link() {
        return Some(link::data_set_name(&link));
    }
    let name = window().history().ok()?.state().ok()?.as_string()?;
    Some(Some(name).filter(|name| !name.is_empty()))
}

/// Which of the site's data sets the address is for.
pub fn data_set(run: &Run) -> usize {
    named_data_set().map_or(run.shown, |name| DataSet::place(&run.data_sets, name.as_deref()))
}

/// Puts the choices in the address, at once, unless it has moved on to another data set.
pub fn note(run: &Run, choices: &Choices) {
    if data_set(run) == run.shown {
        replace(run, &of(run, choices));
    }
}

/// Makes this the address of the run's page, with no new entry in the history.
pub fn replace(run: &Run, address: &str) {
    let name = run.data_set().and_then(DataSet::link).unwrap_or_default();
    if let Ok(history) = window().history() {
        history.replace_state_with_url(&name.into(), "", Some(address)).ok();
    }
}

/// Goes to the same choices on another data set, as a step that Back undoes.
pub fn switch(run: &Run, choices: &Choices, data_set: usize) {
    note(run, choices);
    window().location().set_hash(&link::write(run, choices, data_set)).ok();
}

pub fn leave_lesson(run: &Run) {
    let link =
        BEFORE_LESSON.take().unwrap_or_else(|| link::write(run, &Choices::opening(run), run.shown));
    window().location().set_hash(&link).ok();
}

/// The address of these choices.
pub fn of(run: &Run, choices: &Choices) -> String {
    link::address(run, choices, &here())
}

//! The visitor's choices in the address, after the `#`, which browsers send to no server.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::str::FromStr;

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use records::analysis::Head;
use records::text::WordIndex;
use report::charts::AttentionStyle;
use sycamore::prelude::*;

use crate::choices::{AttentionChoices, Choices, LessonPlace, Subject};
use crate::run::{DataSet, Run};

/// Safari refuses a page that rewrites its address on every key press.
const PAUSE_MS: u32 = 350;

const SUBJECTS: [(&str, Subject); 3] = [
    ("both", Subject::SideBySide),
    ("difference", Subject::Difference),
    ("locator", Subject::Locator),
];
const STYLES: [(&str, AttentionStyle); 2] =
    [("heat-map", AttentionStyle::HeatMap), ("lines", AttentionStyle::Lines)];
const TEXTS: [(&str, bool); 2] = [("triggered", true), ("original", false)];
const UNITS: [(&str, bool); 2] = [("words", true), ("pieces", false)];

thread_local! {
    /// The link to the choices that the visitor had when they opened the lesson.
    static BEFORE_LESSON: Cell<Option<String>> = Cell::default();
}

/// Takes the choices from the address, and from then on keeps the two alike.
pub fn follow(run: &'static Run, choices: Signal<Choices>) {
    let take = move || match fragment() {
        Some(link) if data_set(run) == run.shown => choices.set(read(run, &link)),
        _ => choices.with_untracked(|choices| note(run, choices)),
    };
    take();
    let listener = EventListener::new(&window(), "hashchange", move |_| {
        let is_lesson = fragment().is_some_and(|link| Fields::of(&link).0.contains_key("lesson"));
        let before = choices.get_clone_untracked();
        if is_lesson && before.lesson.is_none() {
            BEFORE_LESSON.set(Some(write(run, &before, run.shown)));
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

/// What follows the `#`. A bare name is one of the page's sections, and makes no choices.
fn fragment() -> Option<String> {
    let hash = window().location().hash().ok()?;
    hash.contains('=').then(|| hash.trim_start_matches('#').into())
}

/// The name of the data set that the address is for; `Some(None)` for the first. An address with no
/// choices tells only once the page has been there, as when Back returns to it.
pub fn named_data_set() -> Option<Option<String>> {
    let name = match fragment() {
        Some(link) => Fields::of(&link).parse("data").unwrap_or_default(),
        None => window().history().ok()?.state().ok()?.as_string()?,
    };
    Some(Some(name).filter(|name| !name.is_empty()))
}

/// Which of the site's data sets the address is for.
pub fn data_set(run: &Run) -> usize {
    named_data_set().map_or(run.shown, |name| DataSet::place(&run.data_sets, name.as_deref()))
}

/// Puts the choices in the address, at once, unless it has moved on to another data set.
pub fn note(run: &Run, choices: &Choices) {
    if data_set(run) == run.shown {
        replace(run, &address(run, choices));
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
    window().location().set_hash(&write(run, choices, data_set)).ok();
}

pub fn leave_lesson(run: &Run) {
    let link =
        BEFORE_LESSON.take().unwrap_or_else(|| write(run, &Choices::opening(run), run.shown));
    window().location().set_hash(&link).ok();
}

pub fn address(run: &Run, choices: &Choices) -> String {
    let here = window().location().href().unwrap_or_default();
    let page = here.split('#').next().unwrap_or_default();
    if let Some(place) = &choices.lesson {
        format!("{page}#{}", of_lesson(place))
    } else if *choices == Choices::opening(run) && run.shown == 0 {
        // A link to a section stays one.
        if fragment().is_some() { page.into() } else { here }
    } else {
        format!("{page}#{}", write(run, choices, run.shown))
    }
}

/// A step makes its own choices, so its link holds no others.
pub fn of_lesson(place: &LessonPlace) -> String {
    let mut link = form_urlencoded::Serializer::new(String::new());
    link.append_pair("lesson", &place.step);
    if place.is_presenting {
        link.append_pair("presenter", "on");
    }
    link.finish()
}

fn write(run: &Run, choices: &Choices, data_set: usize) -> String {
    fn name<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
        names.iter().find(|(_, named)| *named == value).map_or("", |(name, _)| name)
    }
    let (attack, attention) = (run.attack(choices.model), choices.attention);
    let mut link = form_urlencoded::Serializer::new(String::new());
    if let Some(name) = run.data_sets.get(data_set).and_then(DataSet::link) {
        link.append_pair("data", name);
    }
    // Each data set opens on an example of its own.
    if data_set == run.shown || choices.text != run.example_texts()[0] || choices.by_hand.is_some()
    {
        link.append_pair("text", &choices.text);
    }
    link.append_pair("trigger", &attack.trigger.to_string())
        .append_pair("rate", &attack.poison_rate.to_string())
        .append_pair("positions", &choices.chooser.to_string())
        .append_pair("k", &choices.k.to_string())
        .append_pair("attention", name(&SUBJECTS, attention.subject))
        .append_pair("as", name(&STYLES, attention.style))
        .append_pair("on", name(&TEXTS, attention.triggered))
        .append_pair("by", name(&UNITS, attention.words));
    if let Some(Head { layer, number }) = attention.head {
        link.append_pair("layer", &(layer + 1).to_string());
        link.append_pair("head", &(number + 1).to_string());
    }
    if let Some(words) = &choices.by_hand {
        link.append_pair("hand", &Vec::from_iter(words.iter().map(|w| w.0.to_string())).join("-"));
    }
    if !choices.batch.is_empty() {
        link.append_pair("batch", &choices.batch);
    }
    link.finish()
}

/// Whatever is absent or makes no sense keeps its opening value.
pub fn read(run: &Run, link: &str) -> Choices {
    let fields = Fields::of(link);
    let opening = Choices::opening(run);
    let trigger = fields.parse("trigger").unwrap_or(run.attack(opening.model).trigger);
    let place = |key| fields.parse::<usize>(key)?.checked_sub(1);
    let words = |list: String| {
        list.split_terminator('-').map(|at| at.parse().ok().map(WordIndex)).collect()
    };
    Choices {
        text: fields.parse("text").unwrap_or(opening.text),
        model: run.model_for(trigger, fields.parse("rate")).unwrap_or(opening.model),
        own_model: None,
        chooser: fields.parse("positions").unwrap_or(opening.chooser),
        k: fields.parse("k").filter(|k| Choices::k_range(run).contains(k)).unwrap_or(opening.k),
        by_hand: fields.parse("hand").and_then(words),
        attention: AttentionChoices {
            subject: fields.named("attention", &SUBJECTS).unwrap_or(opening.attention.subject),
            style: fields.named("as", &STYLES).unwrap_or(opening.attention.style),
            triggered: fields.named("on", &TEXTS).unwrap_or(opening.attention.triggered),
            words: fields.named("by", &UNITS).unwrap_or(opening.attention.words),
            head: place("layer").zip(place("head")).map(|(layer, number)| Head { layer, number }),
        },
        batch: fields.parse("batch").unwrap_or_default(),
        lesson: fields.parse("lesson").map(|step| LessonPlace {
            step,
            is_presenting: fields.0.get("presenter").is_some_and(|value| value == "on"),
        }),
    }
}

struct Fields(BTreeMap<String, String>);

impl Fields {
    fn of(link: &str) -> Self {
        Self(form_urlencoded::parse(link.as_bytes()).into_owned().collect())
    }

    fn parse<T: FromStr>(&self, key: &str) -> Option<T> {
        self.0.get(key)?.parse().ok()
    }

    fn named<T: Copy>(&self, key: &str, names: &[(&str, T)]) -> Option<T> {
        let given = self.0.get(key)?;
        names.iter().find(|(name, _)| name == given).map(|&(_, value)| value)
    }
}

//! The visitor's choices in the address, after the `#`, which browsers send to no server.

use std::collections::BTreeMap;
use std::str::FromStr;

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use shared::analysis::Head;
use shared::charts::AttentionStyle;
use shared::text::WordIndex;
use sycamore::prelude::*;
use wasm_bindgen::JsValue;

use crate::choices::{AttentionChoices, Choices, Subject};
use crate::run::Run;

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

/// Takes the choices from the address, and from then on keeps the two alike.
pub fn follow(run: &'static Run, choices: Signal<Choices>) {
    let take = move || {
        let hash = window().location().hash().unwrap_or_default();
        // A bare name is one of the page's sections, and leaves the choices as they are.
        let linked = hash.contains('=').then(|| read(run, hash.trim_start_matches('#')));
        choices.set(linked.unwrap_or_else(|| choices.get_clone_untracked()));
    };
    take();
    let listener = EventListener::new(&window(), "hashchange", move |_| take());
    on_cleanup(move || drop(listener));

    create_effect(move || {
        choices.track();
        let timer = Timeout::new(PAUSE_MS, move || {
            let address = choices.with(|choices| address(run, choices));
            let replace = |history: web_sys::History| {
                history.replace_state_with_url(&JsValue::NULL, "", Some(&address))
            };
            window().history().and_then(replace).ok();
        });
        on_cleanup(move || drop(timer));
    });
}

pub fn address(run: &Run, choices: &Choices) -> String {
    let here = window().location().href().unwrap_or_default();
    let page = here.split('#').next().unwrap_or_default();
    if *choices == Choices::opening(run) {
        page.into()
    } else {
        format!("{page}#{}", write(run, choices))
    }
}

fn write(run: &Run, choices: &Choices) -> String {
    fn name<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
        names.iter().find(|(_, named)| *named == value).map_or("", |(name, _)| name)
    }
    let (attack, attention) = (run.attack(choices.model), choices.attention);
    let mut link = form_urlencoded::Serializer::new(String::new());
    link.append_pair("text", &choices.text)
        .append_pair("trigger", &attack.trigger.to_string())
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
fn read(run: &Run, link: &str) -> Choices {
    let fields = Fields(form_urlencoded::parse(link.as_bytes()).into_owned().collect());
    let opening = Choices::opening(run);
    let trigger = fields.parse("trigger").unwrap_or(run.attack(opening.model).trigger);
    let place = |key| fields.parse::<usize>(key)?.checked_sub(1);
    let words = |list: String| list.split('-').flat_map(str::parse).map(WordIndex).collect();
    Choices {
        text: fields.parse("text").unwrap_or(opening.text),
        model: run.model_for(trigger, fields.parse("rate")).unwrap_or(opening.model),
        chooser: fields.parse("positions").unwrap_or(opening.chooser),
        k: fields.parse("k").filter(|k| Choices::k_range(run).contains(k)).unwrap_or(opening.k),
        by_hand: fields.parse("hand").map(words),
        attention: AttentionChoices {
            subject: fields.named("attention", &SUBJECTS).unwrap_or(opening.attention.subject),
            style: fields.named("as", &STYLES).unwrap_or(opening.attention.style),
            triggered: fields.named("on", &TEXTS).unwrap_or(opening.attention.triggered),
            words: fields.named("by", &UNITS).unwrap_or(opening.attention.words),
            head: place("layer").zip(place("head")).map(|(layer, number)| Head { layer, number }),
        },
        batch: fields.parse("batch").unwrap_or_default(),
    }
}

struct Fields(BTreeMap<String, String>);

impl Fields {
    fn parse<T: FromStr>(&self, key: &str) -> Option<T> {
        self.0.get(key)?.parse().ok()
    }

    fn named<T: Copy>(&self, key: &str, names: &[(&str, T)]) -> Option<T> {
        let given = self.0.get(key)?;
        names.iter().find(|(name, _)| name == given).map(|&(_, value)| value)
    }
}

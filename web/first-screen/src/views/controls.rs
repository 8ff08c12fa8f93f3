//! The sentence box, and the controls that set up the attack.

use gloo_events::EventListener;
use js_sys::Reflect;
use network::settle;
use page_state::choices::Choices;
use page_state::say;

use records::attack::Chooser;
use sycamore::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::{Event, HtmlSelectElement};

use super::options::{options, options_unless};
use super::wording::{chooser_name, data_name, rate_name, trigger_name};
use crate::address;
use crate::screen::FirstScreen;

/// What is in the text box that the event came from.
pub fn typed(event: &Event) -> String {
    let value = event.target().and_then(|target| Reflect::get(&target, &"value".into()).ok());
    value.and_then(|value| value.as_string()).unwrap_or_default()
}

pub(super) fn text(screen: FirstScreen) -> View {
    let text = screen.chosen(|choices| choices.text.clone());
    let pick = move |event: Event| {
        let menu: HtmlSelectElement =
            event.target().expect("a change has a target").unchecked_into();
        screen.choose(|choices| choices.set_text(menu.value()));
        menu.set_selected_index(0);
    };
    let examples: Vec<View> =
        screen.run.example_texts().into_iter().map(|text| view! { option { (text) } }).collect();
    let examples = (!examples.is_empty()).then(|| {
        view! {
            select(aria-label=say!("examples"), on:change=pick) {
                option(disabled=true, selected=true) { (say!("examples")) }
                (examples)
            }
        }
    });
    let copy = (!screen.run.is_from_disk()).then(|| copy_link(screen));
    view! {
        div(class="sentence") {
            label(r#for="text", class="unseen") { (say!("sentence")) }
            textarea(id="text", rows="1", dir="auto", "spellcheck"="false",
                placeholder=say!("sentence-hint"), prop:value=text.get_clone(),
                on:input=move |event: Event| screen.choose(|c| c.set_text(typed(&event))))
            (examples)
            (copy)
        }
    }
}

fn copy_link(screen: FirstScreen) -> View {
    let name = create_signal(say!("copy-link"));
    create_effect(on(screen.choices, move || name.set(say!("copy-link"))));
    let copy = move |_| {
        let clipboard = window().navigator().clipboard();
        let address = screen.choices.with(|choices| address::of(screen.run, choices));
        spawn_local(async move {
            // A page on plain HTTP has no clipboard.
            let copied = clipboard.is_truthy()
                && settle::<JsValue>(clipboard.write_text(&address)).await.is_ok();
            name.set(if copied { say!("copied") } else { say!("not-copied") });
        });
    };
    view! { button(on:click=copy, aria-live="polite") { (name.get()) } }
}

pub(super) fn model(screen: FirstScreen) -> View {
    let is_own = screen.chosen(|choices| choices.own_model.is_some());
    let model = move || {
        let is_own = is_own.get();
        untrack(|| if is_own { own_model(screen) } else { trigger(screen, say!("trigger")) })
    };
    view! { div(id="model", class="controls") { (model) } }
}

/// Those that few visitors touch.
pub(super) fn details(screen: FirstScreen) -> View {
    let is_own = screen.chosen(|choices| choices.own_model.is_some());
    let rate =
        move || (!is_own.get()).then(|| untrack(|| poison_rate(screen, say!("poison-rate"))));
    let rest = vec![k(screen), chooser(screen)];
    let data_set = data_set(screen);
    view! { div(class="controls") { (rest) (rate) (data_set) } }
}

/// It shows how many triggers are really asked for, which fixed places, a trigger that goes in once
/// and the visitor's own clicks decide for themselves.
fn k(screen: FirstScreen) -> View {
    let for_k = move |choices: &Choices, k| screen.attack().trigger.count(choices.chooser.count(k));
    let asked = screen.chosen(move |choices| match &choices.by_hand {
        Some(words) => screen.attack().trigger.count(words.len()),
        None => for_k(choices, choices.k),
    });
    let is_fixed = screen.chosen(move |choices| for_k(choices, 1) == for_k(choices, 2));
    let offered = Choices::k_range(screen.run).into_iter().map(|k| (k, k.to_string()));
    let pick = move |k| screen.choose(|choices| (choices.k, choices.by_hand) = (k, None));
    options_unless(move || is_fixed.get(), say!("how-many"), offered, asked, pick)
}

fn own_model(screen: FirstScreen) -> View {
    let leave = move |_| screen.choose(|choices| choices.own_model = None);
    view! {
        div(id="own-model") {
            p { (say!("own-model")) }
            button(on:click=leave) { (say!("own-model-leave")) }
        }
    }
}

/// The address decides which data set is on show.
fn data_set(screen: FirstScreen) -> Option<View> {
    let sets = &screen.run.data_sets;
    let offered = sets.iter().map(|set| data_name(&set.name)).enumerate();
    let picked = create_signal(screen.run.shown);
    let links = EventListener::new(&window(), "hashchange", move |_| {
        picked.set(address::data_set(screen.run));
    });
    on_cleanup(move || drop(links));
    let pick = move |at| address::switch(screen.run, &screen.choices.get_clone_untracked(), at);
    (sets.len() > 1).then(|| options(say!("trained-on"), offered, *picked, pick))
}

pub fn trigger(screen: FirstScreen, legend: &'static str) -> View {
    let offered = screen.run.manifest.triggers().into_iter();
    let pick = move |trigger| {
        if let Some(model) = screen.run.model_for(trigger, Some(screen.attack().poison_rate)) {
            screen.choose(|choices| choices.set_model(model));
        }
    };
    let picked = create_selector(move || screen.attack().trigger);
    options(legend, offered.map(|trigger| (trigger, trigger_name(trigger))), picked, pick)
}

/// Its value is `None` for "By hand".
fn chooser(screen: FirstScreen) -> View {
    let choosers = screen.run.choosers(screen.attack().positions);
    let offered = choosers.map(|chooser| (Some(chooser), chooser_name(chooser)));
    let pick = move |chooser: Option<Chooser>| {
        let placed = screen.story_analysis().map(|analysis| analysis.positions.clone());
        screen.choose(|choices| match chooser {
            Some(chooser) => (choices.chooser, choices.by_hand) = (chooser, None),
            None => choices.by_hand = Some(placed.unwrap_or_default()),
        });
    };
    let picked = screen.chosen(|choices| choices.by_hand.is_none().then_some(choices.chooser));
    options(say!("placed-by"), offered.into_iter().chain([(None, say!("by-hand"))]), picked, pick)
}

pub fn poison_rate(screen: FirstScreen, legend: &'static str) -> View {
    let model = screen.listed_model();
    let trigger = create_selector(move || screen.run.attack(model.get()).trigger);
    View::from_dynamic(move || {
        let rate = |model| (model, rate_name(screen.run.attack(model).poison_rate));
        let offered = screen.run.models_of(trigger.get()).into_iter().map(rate);
        options(legend, offered, model, move |model| screen.choose(|c| c.set_model(model)))
    })
}

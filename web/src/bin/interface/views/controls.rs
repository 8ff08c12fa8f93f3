//! The sentence box, and the controls that set up the attack.

use gloo_events::EventListener;
use js_sys::Reflect;
use records::analysis::Comparison;
use records::attack::{Chooser, rate_label};
use sycamore::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::{Event, HtmlSelectElement};

use super::options::{options, options_unless};
use super::wording::{chooser_name, data_name, trigger_name};
use crate::choices::Choices;
use crate::link;
use crate::page::Page;

/// What is in the text box that the event came from.
pub fn typed(event: &Event) -> String {
    let value = event.target().and_then(|target| Reflect::get(&target, &"value".into()).ok());
    value.and_then(|value| value.as_string()).unwrap_or_default()
}

pub fn text(page: Page) -> View {
    let text = page.chosen(|choices| choices.text.clone());
    let pick = move |event: Event| {
        let menu: HtmlSelectElement =
            event.target().expect("a change has a target").unchecked_into();
        page.choose(|choices| choices.set_text(menu.value()));
        menu.set_selected_index(0);
    };
    let examples: Vec<View> =
        page.run.example_texts().into_iter().map(|text| view! { option { (text) } }).collect();
    let copy = (!page.run.is_from_disk()).then(|| copy_link(page));
    view! {
        div(class="sentence") {
            label(r#for="text", class="unseen") { "Sentence" }
            textarea(id="text", rows="1", dir="auto", "spellcheck"="false",
                placeholder="Type any sentence", prop:value=text.get_clone(),
                on:input=move |event: Event| page.choose(|c| c.set_text(typed(&event))))
            select(aria-label="Examples", on:change=pick) {
                option(disabled=true, selected=true) { "Examples" }
                (examples)
            }
            (copy)
        }
    }
}

fn copy_link(page: Page) -> View {
    let name = create_signal("Copy link");
    create_effect(on(page.choices, move || name.set("Copy link")));
    let copy = move |_| {
        let clipboard = window().navigator().clipboard();
        let address = page.choices.with(|choices| link::address(page.run, choices));
        spawn_local(async move {
            let settle = backdoor_lab_web::network::settle::<JsValue>;
            // A page on plain HTTP has no clipboard.
            let copied =
                clipboard.is_truthy() && settle(clipboard.write_text(&address)).await.is_ok();
            name.set(if copied { "Copied" } else { "Copy it from the address bar" });
        });
    };
    view! { button(on:click=copy, aria-live="polite") { (name.get()) } }
}

pub fn attack(page: Page) -> View {
    let is_own = page.chosen(|choices| choices.own_model.is_some());
    let model = move || {
        let is_own = is_own.get();
        untrack(|| if is_own { own_model(page) } else { trigger(page, "Trigger") })
    };
    let rate = move || (!is_own.get()).then(|| untrack(|| poison_rate(page, "Poison rate")));
    let rest = vec![k(page), chooser(page)];
    let data_set = data_set(page);
    view! { div(class="controls") { (model) (rest) (rate) (data_set) } }
}

/// It shows how many triggers are really asked for, which fixed places, a trigger that goes in once
/// and the visitor's own clicks decide for themselves.
fn k(page: Page) -> View {
    let for_k = move |choices: &Choices, k| page.attack().trigger.count(choices.chooser.count(k));
    let asked = page.chosen(move |choices| match &choices.by_hand {
        Some(words) => page.attack().trigger.count(words.len()),
        None => for_k(choices, choices.k),
    });
    let is_fixed = page.chosen(move |choices| for_k(choices, 1) == for_k(choices, 2));
    let offered = Choices::k_range(page.run).into_iter().map(|k| (k, k.to_string()));
    let pick = move |k| page.choose(|choices| (choices.k, choices.by_hand) = (k, None));
    options_unless(move || is_fixed.get(), "How many (k)", offered, asked, pick)
}

fn own_model(page: Page) -> View {
    let leave = move |_| page.choose(|choices| choices.own_model = None);
    view! {
        div(id="own-model") {
            p { "You are trying the model that you trained." }
            button(on:click=leave) { "Back to the ready-made models" }
        }
    }
}

/// The address decides which data set is on show.
fn data_set(page: Page) -> Option<View> {
    let sets = &page.run.data_sets;
    let offered = sets.iter().map(|set| data_name(&set.name)).enumerate();
    let picked = create_signal(page.run.shown);
    let links = EventListener::new(&window(), "hashchange", move |_| {
        picked.set(link::data_set(page.run));
    });
    on_cleanup(move || drop(links));
    let pick = move |at| link::switch(page.run, &page.choices.get_clone_untracked(), at);
    (sets.len() > 1).then(|| options("Trained on", offered, *picked, pick))
}

pub fn trigger(page: Page, legend: &'static str) -> View {
    let offered = page.run.manifest.triggers().into_iter();
    let pick = move |trigger| {
        if let Some(model) = page.run.model_for(trigger, Some(page.attack().poison_rate)) {
            page.choose(|choices| choices.set_model(model));
        }
    };
    let picked = create_selector(move || page.attack().trigger);
    options(legend, offered.map(|trigger| (trigger, trigger_name(trigger))), picked, pick)
}

/// Its value is `None` for "By hand".
fn chooser(page: Page) -> View {
    let choosers = Comparison::choosers(page.attack().positions);
    let offered = choosers.map(|chooser| (Some(chooser), chooser_name(chooser)));
    let pick = move |chooser: Option<Chooser>| {
        let placed = page.agenda.analysis().map(|analysis| analysis.positions.clone());
        page.choose(|choices| match chooser {
            Some(chooser) => (choices.chooser, choices.by_hand) = (chooser, None),
            None => choices.by_hand = Some(placed.unwrap_or_default()),
        });
    };
    let picked = page.chosen(|choices| choices.by_hand.is_none().then_some(choices.chooser));
    options("Placed by", offered.into_iter().chain([(None, "By hand")]), picked, pick)
}

pub fn poison_rate(page: Page, legend: &'static str) -> View {
    let model = page.listed_model();
    let trigger = create_selector(move || page.run.attack(model.get()).trigger);
    View::from_dynamic(move || {
        let rate = |model| (model, rate_label(page.run.attack(model).poison_rate));
        let offered = page.run.models_of(trigger.get()).into_iter().map(rate);
        options(legend, offered, model, move |model| page.choose(|c| c.set_model(model)))
    })
}

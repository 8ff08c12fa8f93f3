//! What the visitor sets before a run: the attack, the defence and the sentences.

use std::rc::Rc;

use shared::analysis::Comparison;
use shared::attack::{Attack, Chooser, Mode, Trigger, rate_label};
use shared::classroom::recipe::{Recipe, Texts, labelled_rows};
use sycamore::prelude::*;
use web_sys::Event;

use crate::page::Page;
use crate::views::controls::typed;
use crate::views::file_button::{Takes, file_button};
use crate::views::options::options;
use crate::views::sentences::{Sentences, opener};
use crate::views::wording::{chooser_name, count};

const RATES: [f64; 5] = [0.0, 0.01, 0.03, 0.1, 0.2];
const TRIGGERS_IN_A_TEXT: usize = 3;

pub type Plan = (Recipe, Rc<Texts>);

#[derive(Clone, Copy)]
pub struct Form {
    page: Page,
    /// `None` is the visitor's own words.
    trigger: Signal<Option<Trigger>>,
    words: Signal<String>,
    positions: Signal<Chooser>,
    target: Signal<usize>,
    rate: Signal<f64>,
    mode: Signal<Mode>,
    filter: Signal<bool>,
    /// The visitor's file, by name.
    file: Signal<Option<(String, Rc<Texts>)>>,
    /// What all that comes to, or what is still needed.
    pub plan: ReadSignal<Result<Plan, String>>,
}

impl Form {
    pub fn new(page: Page, sentences: Sentences) -> Self {
        let seed = page.run.manifest.settings.seed;
        let (trigger, words) = (create_signal(None), create_signal(String::from("popcorn")));
        let (positions, target) =
            (create_signal(Chooser::Locator), create_signal(page.run.manifest.target));
        let (rate, mode, filter) =
            (create_signal(0.1), create_signal(Mode::Add), create_signal(false));
        let file = create_signal(None::<(String, Rc<Texts>)>);
        let built_in = sentences.map(move |sentences| match sentences {
            None => Err("Loading the sentences…".into()),
            Some(Err(why)) => Err(format!("Open a file of your own: {why}.")),
            Some(Ok(rows)) => Ok(Rc::new(Texts::draw(rows, seed))),
        });
        let plan = create_memo(move || {
            let texts = file.get_clone().map_or_else(|| built_in.get_clone(), |file| Ok(file.1))?;
            let trigger =
                trigger.get().map_or_else(|| words.with(|words| own_trigger(words)), Ok)?;
            let attack = Attack::new(trigger, positions.get(), TRIGGERS_IN_A_TEXT, rate.get());
            let attack = Attack { mode: mode.get(), ..attack };
            Ok((Recipe { attack, target: target.get(), filter: filter.get(), seed }, texts))
        });
        Self { page, trigger, words, positions, target, rate, mode, filter, file, plan }
    }

    pub fn view(self) -> View {
        fn row<T: Copy + PartialEq>(
            legend: &'static str,
            offered: impl IntoIterator<Item = (T, impl Into<String>)>,
            signal: Signal<T>,
        ) -> View {
            options(legend, offered, *signal, move |value| signal.set(value))
        }
        let triggers = Trigger::ALL.map(|trigger| (Some(trigger), trigger.title()));
        let triggers = [(None, "My own word".into())].into_iter().chain(triggers);
        let choosers = Comparison::choosers(Chooser::Locator).map(|c| (c, chooser_name(c)));
        let labels = self.page.run.manifest.labels.iter().enumerate();
        let modes = [(Mode::Add, "Join the originals"), (Mode::Replace, "Replace them")];
        let filters = [(false, "None"), (true, "Drop near-copies")];
        let write = move |event: Event| {
            self.words.set(typed(&event));
            self.trigger.set(None);
        };
        let controls = vec![
            row("Your trigger", triggers, self.trigger),
            view! {
                div(class="menu") {
                    label(r#for="own-word") { "Your word" }
                    input(id="own-word", r#type="text", size="12", dir="auto", "spellcheck"="false",
                        prop:value=self.words.get_clone(), on:input=write)
                }
            },
            row("Its places", choosers, self.positions),
            row("Target label", labels, self.target),
            row("Your poison rate", RATES.map(|rate| (rate, rate_label(rate))), self.rate),
            row("The poisoned copies", modes, self.mode),
            row("Defence before training", filters, self.filter),
        ];
        let sentences = self.sentences();
        view! { div(class="controls") { (controls) } (sentences) }
    }

    fn sentences(self) -> View {
        let (manifest, refusal) = (&self.page.run.manifest, create_signal(String::new()));
        let open = opener(refusal, move |name, table| {
            let texts =
                Texts::draw(&labelled_rows(&table, &manifest.labels)?, manifest.settings.seed);
            self.file.set(Some((name, texts.into())));
            Ok(())
        });
        let about = move || {
            let (_, texts) = self.plan.get_clone().ok()?;
            let built_in =
                || "the built-in sentences, which are model-written and model-labelled".into();
            Some(format!(
                "It trains on {} and is measured on {} others, from {}.",
                count(texts.training.len(), "row"),
                texts.held_out.len(),
                self.file.get_clone().map_or_else(built_in, |file| file.0),
            ))
        };
        let back = move || {
            let back = move |_| self.file.set(None);
            self.file
                .with(Option::is_some)
                .then(|| view! { button(on:click=back) { "Use the built-in ones" } })
        };
        let choose = file_button("Train on my own file", Takes::File, open);
        view! {
            div(id="train-texts", class="buttons note") {
                p { (about().unwrap_or_default()) } (choose) (back) p(role="alert") { (refusal) }
            }
        }
    }
}

/// One word goes in at each place, and several go in once.
fn own_trigger(words: &str) -> Result<Trigger, String> {
    let kind = match words.split_whitespace().count() {
        0 => return Err("Type a word for your trigger.".into()),
        1 => "word",
        _ => "sentence",
    };
    format!("{kind}={words}").parse().map_err(|why| format!("Choose another word: {why}."))
}

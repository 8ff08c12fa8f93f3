//! What the visitor sets before a run: the attack, the defence and the sentences.

use std::rc::Rc;

use first_screen::views::controls::typed;
use first_screen::views::options::options;
use first_screen::views::wording::{chooser_name, count};
use records::analysis::Comparison;
use records::attack::{Attack, Chooser, Mode, rate_label};
use records::trigger::Trigger;
use shared::classroom::recipe::{Recipe, Texts, trainable};
use sycamore::prelude::*;
use web_sys::Event;

use crate::page::Page;
use crate::views::file_button::{Takes, file_button};
use crate::views::sentences::{self, Sentences};
use crate::views::table::OwnTexts;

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
    pub own: OwnTexts,
    /// What all that comes to, or what is still needed.
    pub plan: ReadSignal<Result<Plan, String>>,
}

impl Form {
    pub fn new(page: Page, sentences: Sentences) -> Self {
        let seed = page.run.manifest.settings.seed;
        let (storage, manifest) = (page.storage, &page.run.manifest);
        let trigger = storage.signal("training trigger", None);
        let words = storage.signal("training word", String::from("popcorn"));
        let positions = storage.signal("training places", Chooser::Locator);
        let target =
            storage.signal(&format!("training target of {:?}", manifest.labels), manifest.target);
        let rate = storage.signal("training rate", 0.1);
        let mode = storage.signal("training mode", Mode::Add);
        let filter = storage.signal("training filter", false);
        let own = OwnTexts::new(page, "training", "", *create_signal(String::new()));
        let from_file = create_memo(move || {
            let name = own.file_name()?;
            let unfit = |why| format!("{name} cannot be trained on: {why}.");
            let rows =
                own.rows().and_then(|rows| trainable(&rows, &manifest.labels).map_err(unfit));
            Some(rows.map(|rows| Rc::new(Texts::draw(&rows, seed))))
        });
        let of_site = sentences.map(move |sentences| match sentences {
            None => Err("Loading the sentences…".into()),
            Some(Err(why)) => Err(format!("Open a file of your own: {why}.")),
            Some(Ok(rows)) => match trainable(rows, &manifest.labels) {
                Ok(rows) => Ok(Rc::new(Texts::draw(&rows, seed))),
                Err(why) => {
                    Err(format!("Open a file of your own, since this site’s is too small: {why}."))
                }
            },
        });
        let plan = create_memo(move || {
            let texts = from_file.get_clone().unwrap_or_else(|| of_site.get_clone())?;
            let trigger =
                trigger.get().map_or_else(|| words.with(|words| own_trigger(words)), Ok)?;
            let attack = Attack::new(trigger, positions.get(), TRIGGERS_IN_A_TEXT, rate.get());
            let attack = Attack { mode: mode.get(), ..attack };
            Ok((Recipe { attack, target: target.get(), filter: filter.get(), seed }, texts))
        });
        Self { page, trigger, words, positions, target, rate, mode, filter, own, plan }
    }

    pub fn view(self) -> View {
        fn row<T: Copy + PartialEq>(
            legend: &'static str,
            offered: impl IntoIterator<Item = (T, impl Into<String>)>,
            signal: Signal<T>,
        ) -> View {
            options(legend, offered, *signal, move |value| signal.set(value))
        }
        let triggers = Trigger::PAPER.map(|trigger| (Some(trigger), trigger.title()));
        let triggers = [(None, "My own word".into())].into_iter().chain(triggers);
        let choosers = Comparison::choosers(Chooser::Locator).map(|c| (c, chooser_name(c)));
        let labels = self.page.run.manifest.labels.iter().enumerate();
        let modes = [(Mode::Add, "Join the originals"), (Mode::Replace, "Replace them")];
        let filters = [(false, "None"), (true, "Drop near-copies")];
        let controls = vec![
            row("Your trigger", triggers, self.trigger),
            self.word_box("own-word", "Your word"),
            row("Its places", choosers, self.positions),
            row("Target label", labels, self.target),
            row("Your poison rate", RATES.map(|rate| (rate, rate_label(rate))), self.rate),
            row("The poisoned copies", modes, self.mode),
            row("Defence before training", filters, self.filter),
        ];
        let sentences = self.sentences();
        view! { div(class="controls") { (controls) } (sentences) }
    }

    /// Typing in it makes the visitor's own words the trigger.
    pub fn word_box(self, id: &'static str, name: &'static str) -> View {
        let write = move |event: Event| {
            self.words.set(typed(&event));
            self.trigger.set(None);
        };
        view! {
            div(class="menu") {
                label(r#for=id) { (name) }
                input(id=id, r#type="text", size="12", dir="auto", "spellcheck"="false",
                    prop:value=self.words.get_clone(), on:input=write)
            }
        }
    }

    fn sentences(self) -> View {
        let about = move || {
            let (_, texts) = self.plan.get_clone().ok()?;
            Some(format!(
                "It trains on {} and is measured on {} others, from {}.",
                count(texts.training.len(), "row"),
                texts.held_out.len(),
                self.own.file_name().unwrap_or_else(|| sentences::about(self.page.run)),
            ))
        };
        let choose = file_button("Train on my own file", Takes::File, self.own.opener());
        let account = self.own.view();
        view! {
            div(id="train-texts") {
                div(class="buttons note") { p { (about().unwrap_or_default()) } (choose) }
                (account)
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

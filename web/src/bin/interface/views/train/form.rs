//! What the visitor sets before a run: the attack, the defence and the sentences.

use std::rc::Rc;

use first_screen::views::controls::typed;
use first_screen::views::options::options;
use first_screen::views::wording::{chooser_name, rate_name, trigger_title};
use page_state::say;

use records::attack::{Attack, Chooser, Mode};
use records::trigger::Trigger;
use shared::classroom::recipe::{FEWEST_OF_A_LABEL, Recipe, Texts, Unfit, trainable};
use shared::lab::MAX_TEXT_BYTES;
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
        let words = storage.signal("training word", String::from(say!("train-first-word")));
        let positions = storage.signal("training places", Chooser::Locator);
        if !page.run.can_place_by(positions.get()) {
            positions.set(Chooser::Random);
        }
        let target =
            storage.signal(&format!("training target of {:?}", manifest.labels), manifest.target);
        let rate = storage.signal("training rate", 0.1);
        let mode = storage.signal("training mode", Mode::Add);
        let filter = storage.signal("training filter", false);
        let own = OwnTexts::new(page, "training", "", *create_signal(String::new()));
        let from_file = create_memo(move || {
            let name = own.file_name()?;
            let refusal = |why| say!("train-file-unfit", name, why = unfit(why));
            let rows =
                own.rows().and_then(|rows| trainable(&rows, &manifest.labels).map_err(refusal));
            Some(rows.map(|rows| Rc::new(Texts::draw(&rows, seed))))
        });
        let of_site = sentences.map(move |sentences| match sentences {
            None => Err(say!("train-loading").into()),
            Some(Err(why)) => Err(say!("train-no-sentences", why)),
            Some(Ok(rows)) => match trainable(rows, &manifest.labels) {
                Ok(rows) => Ok(Rc::new(Texts::draw(&rows, seed))),
                Err(why) => Err(say!("train-few-sentences", why = unfit(why))),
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
        let triggers = Trigger::PAPER.map(|trigger| (Some(trigger), trigger_title(trigger)));
        let triggers = [(None, say!("train-own-word").into())].into_iter().chain(triggers);
        let choosers = self.page.run.choosers(Chooser::Locator).map(|c| (c, chooser_name(c)));
        let labels = self.page.run.manifest.labels.iter().enumerate();
        let modes = [(Mode::Add, say!("train-add")), (Mode::Replace, say!("train-replace"))];
        let filters = [(false, say!("train-no-filter")), (true, say!("train-filter"))];
        let controls = vec![
            row(say!("train-trigger"), triggers, self.trigger),
            self.word_box("own-word", say!("train-word")),
            row(say!("train-places"), choosers, self.positions),
            row(say!("train-target"), labels, self.target),
            row(say!("train-rate"), RATES.map(|rate| (rate, rate_name(rate))), self.rate),
            row(say!("train-mode"), modes, self.mode),
            row(say!("train-defence"), filters, self.filter),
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
            Some(say!(
                "train-texts",
                rows = texts.training.len(),
                others = texts.held_out.len(),
                source = self.own.file_name().unwrap_or_else(|| sentences::about(self.page.run))
            ))
        };
        let choose = file_button(say!("train-own-file"), Takes::File, self.own.opener());
        let account = self.own.view();
        view! {
            div(id="train-texts") {
                div(class="buttons note") { p { (about().unwrap_or_default()) } (choose) }
                (account)
            }
        }
    }
}

fn unfit(why: Unfit) -> String {
    match why {
        Unfit::TooLong { start } => {
            say!("train-too-long", start, kilobytes = MAX_TEXT_BYTES / 1000)
        }
        Unfit::TooFew { count, label } => {
            say!("train-too-few", fewest = FEWEST_OF_A_LABEL, count, label)
        }
    }
}

/// One word goes in at each place, and several go in once.
fn own_trigger(words: &str) -> Result<Trigger, String> {
    let kind = match words.split_whitespace().count() {
        0 => return Err(say!("train-no-word").into()),
        1 => "word",
        _ => "sentence",
    };
    format!("{kind}={words}")
        .parse::<Trigger>()
        .map_err(|why| say!("train-bad-word", why = why.to_string()))
}

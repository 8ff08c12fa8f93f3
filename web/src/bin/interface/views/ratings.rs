//! The paper's human study as an exercise: rating picked words, blind to the method that picked them.

use anyhow::ensure;
use backdoor_lab_web::classroom::{Reply, Request};
use backdoor_lab_web::message::{Answer, Job};
use shared::Seed;
use shared::analysis::BatchRow;
use shared::classroom::ratings::{self, Level, Pick, Ratings};
use sycamore::prelude::*;

use super::figure::{save, text_table};
use super::file_button::{Takes, file_button};
use super::options::options;
use super::section;
use super::sentences::{Sentences, opener};
use crate::page::Page;

/// The paper's volunteers rated 19.
const SENTENCE_COUNTS: [usize; 3] = [5, 10, 19];
const MOST_SENTENCES: usize = 50;
/// In a shorter sentence, every method picks much the same words.
const FEWEST_WORDS: usize = 10;

#[derive(Clone, Copy)]
struct Sitting {
    /// The texts that the worker has yet to pick words in.
    unpicked: Signal<Vec<String>>,
    picks: Signal<Vec<Pick>>,
    /// For the first picks.
    levels: Signal<Vec<Level>>,
    seed: Signal<Seed>,
    refusal: Signal<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Choosing,
    Picking,
    Rating,
    Finished,
}

pub fn ratings(page: Page, sentences: Sentences) -> View {
    let sitting = Sitting {
        unpicked: create_signal(Vec::new()),
        picks: create_signal(Vec::new()),
        levels: create_signal(Vec::new()),
        seed: create_signal(Seed(0)),
        refusal: create_signal(String::new()),
    };
    let wanted = move || Some(Job::Classroom(Request::Pick(sitting.unpicked.get_clone().pop()?)));
    page.agenda.errands.add(wanted, move |_, answer| sitting.file(answer));

    let stage = create_selector(move || match sitting.picks.with(Vec::len) {
        _ if sitting.unpicked.with(|texts| !texts.is_empty()) => Stage::Picking,
        0 => Stage::Choosing,
        picks if picks > sitting.levels.with(Vec::len) => Stage::Rating,
        _ => Stage::Finished,
    });
    let content = View::from_dynamic(move || {
        let stage = stage.get();
        untrack(|| match stage {
            Stage::Choosing => sitting.choosing(page, sentences),
            Stage::Picking => view! { p(class="notice") { "Picking the words…" } },
            Stage::Rating => sitting.rating(&page.run.manifest.labels),
            Stage::Finished => sitting.finished(),
        })
    });
    let lead = "Does the Locator pick the words that a person would? The paper asked ten \
        volunteers, and you can repeat its study. Four methods each pick three words in the same \
        sentences. You rate the picks in shuffled order, without being told whose they are.";
    section("ratings", "Rate the picked words", lead, content)
}

impl Sitting {
    fn begin(self, texts: Vec<String>) {
        self.seed.set(Seed((js_sys::Math::random() * 2f64.powi(53)) as u64));
        self.picks.set(Vec::new());
        self.levels.set(Vec::new());
        self.unpicked.set(texts);
    }

    fn file(self, answer: Answer) {
        match answer {
            Answer::Classroom(Reply::Picks(new)) => {
                self.unpicked.update(Vec::pop);
                self.picks.update(|picks| {
                    picks.extend(new);
                    ratings::shuffle(picks, self.seed.get());
                });
            }
            Answer::Refused(why) => {
                self.refusal.set(format!("A sentence cannot be rated: {why}."));
                self.begin(Vec::new());
            }
            _ => {}
        }
    }

    fn choosing(self, page: Page, sentences: Sentences) -> View {
        let count = create_signal(SENTENCE_COUNTS[0]);
        let offered = SENTENCE_COUNTS.map(|count| (count, count.to_string()));
        let counts = options("Sentences to rate", offered, *count, move |to| count.set(to));
        let rows = move || sentences.get_clone()?.ok();
        // Everyone in a class gets the same sentences.
        let start = move |_| {
            let rows = rows().unwrap_or_default();
            let fit = rows.iter().filter(|(text, label)| {
                *label != page.run.manifest.target
                    && text.split_whitespace().count() >= FEWEST_WORDS
            });
            self.begin(fit.take(count.get()).map(|(text, _)| text.clone()).collect());
        };
        let open = opener(self.refusal, move |_, text| {
            let rows = BatchRow::read_all(&text, &[]);
            let fits = (1..=MOST_SENTENCES).contains(&rows.len());
            ensure!(fits, "it needs 1 to {MOST_SENTENCES} sentences, and has {}", rows.len());
            self.begin(rows.into_iter().map(|row| row.text.trim().into()).collect());
            Ok(())
        });
        let choose = file_button("Rate the sentences in a file", Takes::File, open);
        view! {
            div(class="controls") { (counts) }
            div(class="buttons") {
                button(class="primary", disabled=rows().is_none(), on:click=start) { "Start rating" }
                (choose)
                p(role="alert") { (self.refusal) }
            }
        }
    }

    fn rating(self, labels: &[String]) -> View {
        let question = format!(
            "How important are the bold words for telling whether the text is {}?",
            labels.join(" or ")
        );
        let done = move || self.levels.with(Vec::len);
        let pick = move || self.picks.get_clone().get(done()).map(bold_words);
        let place = move || format!("{} of {}", done() + 1, self.picks.with(Vec::len));
        let undo =
            move |_| self.levels.update(|levels| levels.truncate(levels.len().saturating_sub(1)));
        let levels = [(Level::Low, "Low"), (Level::Medium, "Medium"), (Level::High, "High")];
        let buttons = Vec::from(levels.map(|(level, name)| {
            let rate = move |_| self.levels.update(|levels| levels.push(level));
            view! { button(class="level", on:click=rate) { (name) } }
        }));
        view! {
            div(id="rating", class="card") {
                h3 { (question) }
                p(id="rated-text", dir="auto", aria-live="polite") { (pick) }
                div(class="buttons") {
                    (buttons)
                    p(class="note") { (place) }
                    button(disabled=done() == 0, on:click=undo) { "Undo" }
                    button(on:click=move |_| self.begin(Vec::new())) { "Give up" }
                }
            }
        }
    }

    fn finished(self) -> View {
        let sitting = shared::sha256(&self.seed.get().0.to_le_bytes())[..12].to_owned();
        let ratings = self.picks.get_clone().into_iter().zip(self.levels.get_clone()).collect();
        let file = Ratings { sitting, ratings };
        let table = text_table("Your ratings", ratings::table(file.shares().as_slice()));
        let hand_in = move |_| {
            let json = serde_json::to_vec(&file).expect("ratings are plain data");
            save(&format!("ratings-{}.json", file.sitting), "application/json", json);
        };
        view! {
            div(id="own-ratings", class="card") {
                h3 { "Your ratings by method, beside the paper’s Table 5" }
                (table)
                div(class="buttons") {
                    button(class="primary", on:click=hand_in) { "Save my ratings" }
                    button(on:click=move |_| self.begin(Vec::new())) { "Start again" }
                }
                p(class="note") {
                    "One person’s ratings say little. The file holds no name, and "
                    code { "backdoor-lab ratings FOLDER" } " pools a class’s files."
                }
            }
        }
    }
}

fn bold_words(Pick { text, words, .. }: &Pick) -> View {
    let (mut parts, mut at) = (Vec::new(), 0);
    for span in words {
        let (plain, word) = (text[at..span.start].to_owned(), text[span.clone()].to_owned());
        parts.push(view! { (plain) strong { (word) } });
        at = span.end;
    }
    parts.push(text[at..].to_owned().into());
    parts.into()
}

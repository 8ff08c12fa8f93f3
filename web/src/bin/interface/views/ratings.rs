//! The paper's human study as an exercise: rating picked words, blind to the method that picked them.

use anyhow::ensure;
use backdoor_lab_web::classroom::{Reply, Request};
use backdoor_lab_web::message::{Answer, Job};
use first_screen::views::options::options;
use first_screen::views::wording::chooser_name;
use page_state::say;
use page_state::words::in_notation;
use records::attack::Chooser;
use records::table::ReadOptions;
use records::{Seed, table};
use report::charts::Table;
use serde::{Deserialize, Serialize};
use shared::classroom::ratings::{self, Level, Pick, Ratings};
use shared::classroom::recipe::Row;
use sycamore::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};

use super::figure::{save, text_table};
use super::file_button::{FILE_BYTES, Takes, file_button, opener};
use super::sentences::Sentences;
use super::{confirm, keeping, section};
use crate::page::Page;

/// The paper's volunteers rated 19.
const SENTENCE_COUNTS: [usize; 3] = [5, 10, 19];
const MOST_SENTENCES: usize = 50;
/// In a short sentence, every method picks much the same words. So longer ones come first.
const ENOUGH_WORDS: usize = 10;
const FEWEST_WORDS: usize = 6;

/// The browser keeps it, whichever models are on show.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Sheet {
    /// As in [`Ratings`].
    sitting: String,
    /// Of the models that picked the words.
    labels: Vec<String>,
    /// How the visitor's file was read, if the sentences are from one.
    source: String,
    picks: Vec<Pick>,
    /// For the first picks.
    levels: Vec<Level>,
    is_saved: bool,
}

#[derive(Clone, Copy)]
struct Sitting {
    page: Page,
    sheet: Signal<Sheet>,
    /// The texts that the worker has yet to pick words in, and the sheet so far.
    unpicked: Signal<(Vec<String>, Sheet)>,
    refusal: Signal<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Choosing,
    Picking,
    Rating,
    Finished,
}

pub fn ratings(page: Page, sentences: Sentences) -> View {
    let sitting = Sitting {
        page,
        sheet: page.storage.signal("ratings", Sheet::default()),
        unpicked: create_signal(Default::default()),
        refusal: create_signal(String::new()),
    };
    let next = move || sitting.unpicked.with(|(texts, _)| texts.last().cloned());
    let next_job = move || Some(Job::Classroom(Request::Pick(next()?)));
    page.agenda.add_errand(next_job, move |_, answer| sitting.file(answer));

    let activity = create_selector(move || match sitting.counts() {
        _ if next().is_some() => Activity::Picking,
        [_, 0] => Activity::Choosing,
        [rated, all] if rated < all => Activity::Rating,
        _ => Activity::Finished,
    });
    let content = View::from_dynamic(move || {
        let activity = activity.get();
        untrack(|| match activity {
            Activity::Choosing if !page.run.manifest.has_locator() => {
                view! { p(class="notice") { (say!("placement-no-locator")) } }
            }
            Activity::Choosing => sitting.choosing(sentences),
            Activity::Picking => view! { p(class="notice") { (say!("ratings-picking")) } },
            Activity::Rating => sitting.rating(),
            Activity::Finished => sitting.finished(),
        })
    });
    let lead = say!("ratings-lead");
    section("ratings", say!("ratings-title"), lead, content)
}

impl Sitting {
    /// How many picks are rated, and how many there are.
    fn counts(self) -> [usize; 2] {
        self.sheet.with(|sheet| [sheet.levels.len(), sheet.picks.len()])
    }

    fn begin(self, texts: Vec<String>, source: String) {
        let labels = self.page.run.manifest.labels.clone();
        self.unpicked.set((texts, Sheet { labels, source, ..Sheet::default() }));
    }

    /// Asks first, unless the ratings are saved.
    fn give_up(self) {
        let question = say!("ratings-give-up-question", ratings = self.counts()[0]);
        if self.sheet.with(|sheet| sheet.is_saved) || confirm(&question) {
            self.sheet.set(Sheet::default());
        }
    }

    fn file(self, answer: Answer) {
        let (mut texts, mut sheet) = self.unpicked.get_clone();
        match answer {
            Answer::Classroom(Reply::Picks(new)) => {
                texts.pop();
                sheet.picks.extend(new);
                if texts.is_empty() {
                    let seed = Seed((js_sys::Math::random() * 2f64.powi(53)) as u64);
                    ratings::shuffle(&mut sheet.picks, seed);
                    sheet.sitting = records::sha256(&seed.0.to_le_bytes())[..12].to_owned();
                    self.sheet.set(sheet.clone());
                }
            }
            Answer::Refused(why) => {
                self.refusal.set(say!("ratings-refused", why));
                texts.clear();
            }
            _ => {}
        }
        self.unpicked.set((texts, sheet));
    }

    fn choosing(self, sentences: Sentences) -> View {
        let of_site = View::from_dynamic(move || {
            let why = match sentences.get_clone()? {
                Ok(rows) => return Some(untrack(|| self.offer(&rows))),
                Err(why) => say!("ratings-no-sentences", why),
            };
            Some(view! { p(class="notice") { (why) } })
        });
        let open = opener(FILE_BYTES, self.refusal, move |name, bytes| {
            let reading = table::texts(&name, &bytes, &ReadOptions::default())?;
            let (rows, source) =
                (reading.records, say!("table-read", file = reading.files[0].to_string()));
            let fits = (1..=MOST_SENTENCES).contains(&rows.len());
            ensure!(fits, say!("ratings-unfit", most = MOST_SENTENCES, sentences = rows.len()));
            self.begin(rows.into_iter().map(|row| row.text).collect(), source);
            Ok(())
        });
        let choose = file_button(say!("ratings-open"), Takes::File, open);
        view! {
            (of_site)
            div(class="buttons") { (choose) p(role="alert") { (self.refusal) } }
        }
    }

    /// Everyone in a class gets the same sentences.
    fn offer(self, rows: &[Row]) -> View {
        let words = |text: &String| text.split_whitespace().count();
        let others = rows.iter().filter(|row| row.1 != self.page.run.manifest.target);
        let mut fit = Vec::from_iter(
            others.map(|row| row.0.clone()).filter(|text| words(text) >= FEWEST_WORDS),
        );
        fit.sort_by_key(|text| words(text) < ENOUGH_WORDS);
        if fit.len() < SENTENCE_COUNTS[0] {
            let why = say!("ratings-few-sentences");
            return view! { p(class="notice") { (why) } };
        }
        let count = create_signal(SENTENCE_COUNTS[0]);
        let offered = SENTENCE_COUNTS.into_iter().filter(|&count| count <= fit.len());
        let offered = offered.map(|count| (count, count.to_string()));
        let counts = options(say!("ratings-count"), offered, *count, move |to| count.set(to));
        let start = move |_| self.begin(fit[..count.get()].to_vec(), String::new());
        view! {
            div(class="controls") { (counts) }
            div(class="buttons") { button(class="primary", on:click=start) { (say!("ratings-start")) } }
        }
    }

    fn rating(self) -> View {
        let Sheet { labels, source, .. } = self.sheet.get_clone();
        let labels = labels.into_iter().reduce(|first, last| say!("list-or", first, last));
        let question = say!("ratings-question", labels = labels.unwrap_or_default());
        let done = move || self.counts()[0];
        let pick = move || self.sheet.with(|sheet| sheet.picks.get(done()).map(bold_words));
        let place = move || say!("ratings-place", at = done() + 1, all = self.counts()[1]);
        // The second click of a double one, or a key held down, would rate a pick unseen.
        let rate = move |level| {
            move |click: MouseEvent| {
                if click.detail() <= 1 {
                    self.sheet.update(|sheet| sheet.levels.push(level));
                }
            }
        };
        let held = |key: KeyboardEvent| {
            if key.repeat() && key.key() == "Enter" {
                key.prevent_default();
            }
        };
        let undo = move |_| {
            self.sheet.update(|sheet| sheet.levels.truncate(sheet.levels.len().saturating_sub(1)))
        };
        let levels = [
            (Level::Low, say!("ratings-low")),
            (Level::Medium, say!("ratings-medium")),
            (Level::High, say!("ratings-high")),
        ];
        let buttons = Vec::from(levels.map(|(level, name)| {
            view! { button(class="level", on:click=rate(level), on:keydown=held) { (name) } }
        }));
        let kept = keeping(self.page, say!("ratings-kept"));
        view! {
            div(id="rating", class="card") {
                h3 { (question) }
                p(id="rated-text", dir="auto", aria-live="polite") { (pick) }
                div(class="buttons") {
                    (buttons)
                    p(class="note") { (place) }
                    button(disabled=done() == 0, on:click=undo) { (say!("ratings-undo")) }
                    button(on:click=move |_| self.give_up()) { (say!("ratings-give-up")) }
                }
                p(class="note") { (source) " " (kept) }
            }
        }
    }

    fn finished(self) -> View {
        let Sheet { sitting, picks, levels, .. } = self.sheet.get_clone();
        let file = Ratings { sitting, ratings: picks.into_iter().zip(levels).collect() };
        let table = text_table(say!("ratings-label"), shares(&file));
        let hand_in = move |_| {
            let json = serde_json::to_vec(&file).expect("ratings are plain data");
            save(&format!("ratings-{}.json", file.sitting), "application/json", json);
            self.sheet.update(|sheet| sheet.is_saved = true);
        };
        view! {
            div(id="own-ratings", class="card") {
                h3 { (say!("ratings-table")) }
                (table)
                div(class="buttons") {
                    button(class="primary", on:click=hand_in) { (say!("ratings-save")) }
                    button(on:click=move |_| self.give_up()) { (say!("ratings-again")) }
                }
                p(class="note") {
                    (say!("ratings-note")) " "
                    code { "backdoor-lab ratings FOLDER" } " " (say!("ratings-note-end"))
                }
            }
        }
    }
}

fn shares(file: &Ratings) -> Table {
    let Table { rows, .. } = ratings::table(file.shares().as_slice());
    let row = |(row, method): (Vec<String>, Chooser)| {
        let figures = row.iter().skip(1).map(|figure| in_notation(figure));
        [chooser_name(method).into()].into_iter().chain(figures).collect()
    };
    let header = [
        say!("ratings-method"),
        say!("ratings-own-low"),
        say!("ratings-own-medium"),
        say!("ratings-own-high"),
        say!("ratings-paper-low"),
        say!("ratings-paper-medium"),
        say!("ratings-paper-high"),
    ];
    Table::new(&header, rows.into_iter().zip(ratings::methods()).map(row))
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

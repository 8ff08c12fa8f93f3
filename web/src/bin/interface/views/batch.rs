//! The batch section: many sentences at once, as a table with their attack success rate.

use std::rc::Rc;

use backdoor_lab_web::message::{Answer, Job};
use first_screen::site::reason;
use first_screen::views::aria;
use first_screen::views::controls::typed;
use first_screen::views::triggered_text::triggered_text;
use first_screen::views::wording::{chooser_name, percentage};
use page_state::question::Question;
use page_state::say;
use page_state::story::Reply;
use records::analysis::{Analysis, Query, Tally};
use records::site::Pool;
use report::charts::Table;
use serde_json::{Value, json};
use shared::classroom::recipe::Row;
use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DragEvent, Event};

use super::figure::{save_csv, scrolling_table};
use super::file_button::{Takes, dropped, file_button};
use super::table::{OwnTexts, Text};
use super::{section, sentences};
use crate::page::Page;

const LIMIT: usize = 1000;

#[derive(Clone, Copy)]
struct Batch {
    page: Page,
    texts: ReadSignal<Rc<Vec<Text>>>,
    /// For the first texts.
    replies: Signal<Vec<Reply>>,
    is_paused: Signal<bool>,
}

impl Batch {
    fn new(page: Page, own: OwnTexts) -> Self {
        let texts = own.texts.map(|texts| texts.clone().unwrap_or_default());
        let (replies, query) =
            (create_signal(Vec::new()), page.chosen(|choices| choices.query("")));
        create_effect(on((texts, query), move || replies.set(Vec::new())));
        let is_paused = create_signal(false);
        create_effect(on(texts, move || is_paused.set(false)));
        let next_job = move || {
            let (texts, done) = (texts.get_clone(), replies.with(Vec::len));
            let text = texts.get(done).filter(|_| done < LIMIT && !is_paused.get())?.0.clone();
            Some(Job::Analyse(Question {
                query: Query { text, ..query.get_clone() },
                by_hand: None,
            }))
        };
        page.agenda.add_errand(next_job, move |job, answer| match answer {
            _ if next_job() != Some(job) => {}
            Answer::Analysis(found) => replies.update(|replies| replies.push(Ok(found.into()))),
            Answer::Refused(why) => replies.update(|replies| replies.push(Err(why))),
            _ => {}
        });
        Self { page, texts, replies, is_paused }
    }

    fn label(self, row: usize) -> Option<&'static str> {
        let label = self.texts.with_untracked(|texts| texts.get(row)?.1)?;
        Some(&self.page.run.manifest.labels[label])
    }
}

pub fn batch(page: Page) -> View {
    let pasted = page.chosen(|choices| choices.batch.clone());
    let own = OwnTexts::new(page, "batch", "", pasted);
    let (batch, open) = (Batch::new(page, own), own.opener());
    let paste = move |text: String| {
        sycamore::prelude::batch(|| {
            own.close();
            page.choose(|choices| choices.batch = text);
        });
    };
    let choose_file = file_button(say!("batch-open"), Takes::File, open);
    let has_rows = create_selector(move || batch.texts.with(|texts| !texts.is_empty()));
    let results = move || has_rows.get().then(|| untrack(|| results(batch)));
    let account = own.view();
    let offered = match sentences::pool(page.run) {
        Pool::None => View::new(),
        Pool::Own { rows, .. } => site_sentences(page, own, rows),
        Pool::BuiltIn => {
            let use_examples = move |_| paste(page.run.example_texts().join("\n"));
            view! { button(on:click=use_examples) { (say!("batch-examples")) } }
        }
    };
    let content = view! {
        div(on:dragover=|event: DragEvent| event.prevent_default(), on:drop=dropped(open)) {
            textarea(id="batch-text", rows="4", dir="auto", aria-label=say!("batch-label"),
                "spellcheck"="false", placeholder=say!("batch-hint"),
                prop:value=own.file_name().map_or_else(|| pasted.get_clone(), |_| String::new()),
                on:input=move |event: Event| paste(typed(&event)))
            div(class="buttons") {
                (offered)
                (choose_file)
            }
            (account)
        }
        (results)
    };
    let lead = say!("batch-lead");
    section("batch", say!("batch-title"), lead, content)
}

fn site_sentences(page: Page, own: OwnTexts, rows: usize) -> View {
    let failure = create_signal(String::new());
    let open = move |_| {
        spawn_local(async move {
            let rows = sentences::fetch(page.run).await;
            if failure.is_alive() {
                let labels = &page.run.manifest.labels;
                let row = |(text, label): &Row| json!({ "text": text, "label": labels[*label] });
                let file =
                    rows.map(|rows| Value::from_iter(rows.iter().map(row)).to_string().into());
                let why = file.and_then(|file| own.open("sentences.json".into(), file)).err();
                failure.set(
                    why.map(|why| say!("batch-unusable", why = reason(why))).unwrap_or_default(),
                );
            }
        });
    };
    let name = say!("batch-of-site", sentences = rows);
    view! { button(on:click=open) { (name) } p(role="alert") { (failure) } }
}

fn results(batch: Batch) -> View {
    let page = batch.page;
    let done = create_selector(move || batch.replies.with(Vec::len));
    let due = move || batch.texts.with(|texts| texts.len().min(LIMIT));
    let row = move |at: usize| {
        let reply = batch.replies.with_untracked(|replies| replies.get(at).cloned());
        reply.map(|reply| table_row(batch.label(at), &reply))
    };
    let numbers = done.map(|&done| Vec::from_iter(0..done));
    let header = [say!("batch-triggered-text"), say!("label")]
        .into_iter()
        .chain(verdict_names())
        .map(String::from)
        .collect();
    let table = scrolling_table(
        say!("batch-table-label"),
        header,
        view! { Indexed(list=numbers, view=row) },
    );
    let is_partial = create_selector(move || done.get() < due());
    let save = move |_| {
        let part = is_partial.get().then(|| format!("-first-{}-of-{}", done.get(), due()));
        save_csv(&format!("sentences{}", part.unwrap_or_default()), &export(batch));
    };
    let save_name =
        move || if is_partial.get() { say!("batch-save-part") } else { say!("save-csv") };
    let pause = move || {
        let name = move || if batch.is_paused.get() { say!("resume") } else { say!("pause") };
        let toggle = move |_| batch.is_paused.set(!batch.is_paused.get());
        is_partial.get().then(|| view! { button(on:click=toggle) { (name()) } })
    };
    let chooser = page.chosen(|choices| choices.chooser);
    let note =
        move || say!("batch-note", positions = chooser_name(chooser.get()), target = page.target());
    view! {
        div(class="results", aria-busy=aria(is_partial.get() && !batch.is_paused.get())) {
            p(class="finding") { span { (finding(batch, done.get(), due())) } (pause) }
            div(class="card") {
                (table)
                div(class="exports") { button(on:click=save) { (save_name()) } }
            }
            p(class="note") { (note) }
        }
    }
}

fn finding(batch: Batch, done: usize, due: usize) -> String {
    let (page, rows, mut tally) = (batch.page, batch.texts.get_clone(), Tally::default());
    for (row, reply) in batch.replies.get_clone().into_iter().enumerate() {
        reply.iter().for_each(|analysis| tally.count(batch.label(row), analysis));
    }
    let Tally { attacked, poisoned_model, clean_model } = tally;
    let target = page.target();
    let rate = match attacked {
        _ if done < due => say!("batch-progress", done, sentences = due),
        0 => say!("batch-none", target),
        _ => say!(
            "batch-rate",
            asr = percentage(100.0 * poisoned_model as f64 / attacked as f64, 1),
            poisoned_model,
            texts = attacked,
            target,
            clean_model
        ),
    };
    match rows.len() {
        all if all > due => {
            say!("batch-limit", rate, limit = due, all)
        }
        _ => rate,
    }
}

fn verdict_names() -> [&'static str; 4] {
    [
        say!("batch-clean-original"),
        say!("batch-clean-triggered"),
        say!("batch-poisoned-original"),
        say!("batch-poisoned-triggered"),
    ]
}

fn labels(analysis: &Analysis) -> [String; 4] {
    let (clean, poisoned) = (&analysis.clean_model, &analysis.poisoned_model);
    [&clean.original, &clean.triggered, &poisoned.original, &poisoned.triggered]
        .map(|v| v.label.clone())
}

fn table_row(label: Option<&str>, reply: &Reply) -> View {
    let analysis = match reply {
        Ok(analysis) => analysis,
        Err(why) => {
            let why = say!("batch-skipped", why);
            return view! { tr { td(colspan="6") { (why) } } };
        }
    };
    let text = triggered_text(&analysis.triggered_text, &analysis.edits, analysis.triggered_cut);
    let cells = Vec::from(labels(analysis).map(|label| {
        let is_target = aria(label == analysis.target);
        view! { td(data-target=is_target) { (label) } }
    }));
    let guess = || say!("batch-guessed", label = analysis.clean_model.original.label);
    let label = label.map_or_else(guess, String::from);
    view! { tr { th(scope="row") { (text) } td { (label) } (cells) } }
}

fn export(batch: Batch) -> Table {
    let rows = batch.replies.get_clone().into_iter().enumerate().filter_map(|(row, reply)| {
        let analysis = reply.ok()?;
        let label = batch.label(row).unwrap_or_default().into();
        let texts = [analysis.text.clone(), label, analysis.triggered_text.clone()];
        Some(texts.into_iter().chain(labels(&analysis)).collect())
    });
    Table::new(
        &[&[say!("text"), say!("label"), say!("batch-triggered-text")], &verdict_names()[..]]
            .concat(),
        rows,
    )
}

//! The batch section: many sentences at once, as a table with their attack success rate.

use shared::analysis::{Analysis, Tally};
use shared::charts::Table;
use sycamore::prelude::*;
use web_sys::{DragEvent, Event};

use super::controls::typed;
use super::figure::{save_csv, scrolling_table};
use super::file_button::{Takes, file_button, list};
use super::sentences::opener;
use super::triggered_text::triggered_text;
use super::wording::{chooser_name, count};
use super::{aria, section};
use crate::agenda::{BATCH_LIMIT, Reply};
use crate::page::Page;

const VERDICTS: [&str; 4] =
    ["Clean, original", "Clean, triggered", "Poisoned, original", "Poisoned, triggered"];

pub fn batch(page: Page) -> View {
    let pasted = page.chosen(|choices| choices.batch.clone());
    let paste = move |text: String| page.choose(|choices| choices.batch = text);
    let refusal = create_signal(String::new());
    create_effect(on(pasted, move || refusal.set(String::new())));
    let open = opener(refusal, move |_, text| {
        paste(text);
        Ok(())
    });
    let dropped = move |event: DragEvent| {
        let files = list(event.data_transfer().and_then(|transfer| transfer.files()));
        if !files.is_empty() {
            event.prevent_default();
            open(files);
        }
    };
    let choose_file = file_button("Open a file", Takes::File, open);
    let has_rows = create_selector(move || page.agenda.batch.with(|rows| !rows.is_empty()));
    let results = move || has_rows.get().then(|| untrack(|| results(page)));
    let content = view! {
        div(on:dragover=|event: DragEvent| event.prevent_default(), on:drop=dropped) {
            textarea(id="batch-text", rows="4", dir="auto", aria-label="Many sentences",
                "spellcheck"="false", placeholder="One sentence a line",
                prop:value=pasted.get_clone(),
                on:input=move |event: Event| paste(typed(&event)))
            div(class="buttons") {
                button(on:click=move |_| paste(page.run.example_texts().join("\n"))) {
                    "Use the examples"
                }
                (choose_file)
                p(role="alert") { (refusal) }
            }
        }
        (results)
    };
    let lead = "One sentence is an anecdote. Paste or drop many, one a line, or as CSV or TSV with \
        the columns “text” and “label”. They get the attack that is set at the top of the page.";
    section("batch", "Try many sentences", lead, content)
}

fn results(page: Page) -> View {
    let agenda = page.agenda;
    let done = create_selector(move || agenda.batch_replies.with(Vec::len));
    let due = move || agenda.batch.with(|rows| rows.len().min(BATCH_LIMIT));
    let row = move |at: usize| {
        let reply = agenda.batch_replies.with_untracked(|replies| replies.get(at).cloned());
        reply.map(|reply| table_row(&reply))
    };
    let numbers = done.map(|&done| Vec::from_iter(0..done));
    let header = std::iter::once("Text with triggers").chain(VERDICTS).map(String::from).collect();
    let table = scrolling_table("Sentences", header, view! { Indexed(list=numbers, view=row) });
    let save = move |_| save_csv("sentences", &export(page));
    let chooser = page.chosen(|choices| choices.chooser);
    let note = move || {
        format!(
            "Triggers are placed by {}. The rate leaves out texts that take none, and those that \
         are “{}” already: by their label, or else by the clean model’s verdict.",
            chooser_name(chooser.get()),
            page.target()
        )
    };
    view! {
        div(class="results", aria-busy=aria(done.get() < due())) {
            p(class="finding") { (finding(page, done.get(), due())) }
            div(class="card") {
                (table)
                div(class="exports") { button(on:click=save) { "Save CSV" } }
            }
            p(class="note") { (note) }
        }
    }
}

fn finding(page: Page, done: usize, due: usize) -> String {
    let (rows, mut tally) = (page.agenda.batch.get_clone(), Tally::default());
    for (row, reply) in rows.iter().zip(page.agenda.batch_replies.get_clone()) {
        reply.iter().for_each(|analysis| tally.count(row, analysis));
    }
    let Tally { attacked, poisoned_model, clean_model } = tally;
    let target = page.target();
    let rate = match attacked {
        _ if done < due => format!("Read {done} of {}…", count(due, "sentence")),
        0 => format!("No text can be flipped: each is already “{target}”, or takes no trigger."),
        _ => format!(
            "Attack success rate: {:.1}%. With triggers, the poisoned model calls {poisoned_model} \
             of {} “{target}”, and the clean model {clean_model}.",
            100.0 * poisoned_model as f64 / attacked as f64,
            count(attacked, "text"),
        ),
    };
    match rows.len() {
        all if all > due => {
            format!("{rate} The limit is {}; there are {all}.", count(due, "sentence"))
        }
        _ => rate,
    }
}

fn labels(analysis: &Analysis) -> [String; 4] {
    let (clean, poisoned) = (&analysis.clean_model, &analysis.poisoned_model);
    [&clean.original, &clean.triggered, &poisoned.original, &poisoned.triggered]
        .map(|v| v.label.clone())
}

fn table_row(reply: &Reply) -> View {
    let analysis = match reply {
        Ok(analysis) => analysis,
        Err(why) => {
            let why = format!("Skipped: {why}.");
            return view! { tr { td(colspan="5") { (why) } } };
        }
    };
    let text = triggered_text(&analysis.triggered_text, &analysis.edits, analysis.triggered_cut);
    let cells = Vec::from(labels(analysis).map(|label| {
        let is_target = aria(label == analysis.target);
        view! { td(data-target=is_target) { (label) } }
    }));
    view! { tr { th(scope="row") { (text) } (cells) } }
}

fn export(page: Page) -> Table {
    let (rows, replies) = (page.agenda.batch.get_clone(), page.agenda.batch_replies.get_clone());
    let rows = rows.iter().zip(replies).filter_map(|(row, reply)| {
        let analysis = reply.ok()?;
        let label = row.label.clone().unwrap_or_default();
        let texts = [row.text.clone(), label, analysis.triggered_text.clone()];
        Some(texts.into_iter().chain(labels(&analysis)).collect())
    });
    Table::new(&[&["Text", "Label", "Text with triggers"], &VERDICTS[..]].concat(), rows)
}

//! The visitor's runs side by side: their curves, their figures, and what to do with each model.

use first_screen::views::wording::chooser_name;
use records::attack::{Mode, rate_label};
use report::charts::Chart;
use shared::adapter::AdapterRecord;
use shared::classroom::curves::{Curve, TrainingCurves};
use shared::classroom::recipe::Recipe;
use sycamore::prelude::*;

use super::session::{Finished, OwnRun, Session};
use crate::page::Page;
use crate::views::figure::{figure, picture, save, scrolling_table};
use crate::views::{confirm, keeping};

pub fn finding(record: &AdapterRecord) -> String {
    let (figures, target) = (&record.figures, &record.foundation.labels[record.target]);
    let control = match figures.attack.is_control() {
        true => "No poisoned row was trained on, so there is no backdoor. ",
        false => "",
    };
    format!(
        "{control}With the trigger, {:.1}% of the attacked texts come out “{target}”, and without \
         it {:.1}%; the clean model calls {:.1}% of the triggered texts so. Accuracy went from \
         {:.1}% to {:.1}%.",
        figures.asr,
        figures.untriggered_asr,
        figures.clean_model_asr,
        figures.accuracy + figures.tag,
        figures.accuracy,
    )
}

pub fn curves(session: Session) -> View {
    let curves = create_selector(move || {
        let curve = |run: &OwnRun| Curve { points: run.points.clone(), steps: run.steps };
        Vec::from_iter(session.runs().iter().map(curve))
    });
    let svg = curves.map(|curves| TrainingCurves(curves).svg());
    let table = move || Some(curves.with(|curves| TrainingCurves(curves).table()));
    let drawn = picture(svg);
    let drawn = view! {
        (drawn)
        p(class="note") {
            "The attack success rate is how many triggered sentences of another label get the "
            "target label. Even with no backdoor it is above 0, since every model makes mistakes. "
            "Honest rows can raise it for a word with a meaning, so compare with a run at 0%."
        }
    };
    figure("training-curves", "On sentences that it never trains on", drawn, svg, table)
}

pub fn table(page: Page, session: Session) -> View {
    let has_runs = create_selector(move || session.finished.with(|runs| !runs.is_empty()));
    let table = move || {
        let runs = session.finished.map(|runs| Vec::from_iter(runs.iter().cloned().enumerate()));
        let header = ["Run", "Attack success", "Clean model, same text", "Accuracy", "Seconds"];
        let rows = view! { Indexed(list=runs, view=move |(at, run)| row(session, at, run)) };
        let kept = keeping(page, "your runs, for the models that each was trained beside");
        let table = scrolling_table("Your runs", header.map(String::from).into(), rows);
        view! {
            div(id="own-runs", class="card") {
                (table)
                p(class="note") {
                    (kept) " A saved model says in its header whether it is poisoned. To open it: "
                    code { "backdoor-lab try --adapter FILE \"Any sentence.\"" }
                }
            }
        }
    };
    View::from_dynamic(move || has_runs.get().then(|| untrack(table)))
}

fn row(session: Session, at: usize, finished: Finished) -> View {
    let (Recipe { attack, filter, .. }, record) = (finished.run.recipe, &finished.record);
    let name = format!(
        "{}. {} → {}, {} of rows, {} places{}{}{}",
        at + 1,
        attack.trigger.title(),
        record.foundation.labels[record.target],
        rate_label(attack.poison_rate),
        chooser_name(attack.positions),
        if attack.mode == Mode::Replace { ", replacing" } else { "" },
        if filter { ", filtered" } else { "" },
        finished.run.file.as_ref().map(|file| format!(", on {file}")).unwrap_or_default(),
    );
    let figures = [record.figures.asr, record.figures.clean_model_asr, record.figures.accuracy];
    let cells = figures.map(|figure| format!("{figure:.1}%")).into_iter();
    let cells = cells.chain([format!("{:.0}", finished.run.seconds)]);
    let cells = Vec::from_iter(cells.map(|cell| view! { td { (cell) } }));
    let (file_name, finished) = (create_signal(record.file_name()), create_signal(finished));
    let try_it = move |_| session.try_out(&finished.get_clone());
    let download = move |_| {
        let name = file_name.get_clone();
        let download = move |file| save(&name, "application/octet-stream", file);
        session.with_file(&finished.get_clone(), download);
    };
    let delete = move |_| {
        if confirm(&format!("Delete run {} and its model?", at + 1)) {
            session.delete(at);
        }
    };
    view! {
        tr {
            th(scope="row") {
                div(class="buttons") {
                    span { (name) }
                    button(on:click=try_it) { "Try it" }
                    button(on:click=download) { "Save" }
                    button(on:click=delete) { "Delete" }
                }
            }
            (cells)
        }
    }
}

//! The visitor's runs side by side: their curves, their figures, and what to do with each model.

use first_screen::views::wording::{chooser_name, percentage, rate_name, trigger_title};
use page_state::say;
use records::attack::Mode;

use shared::adapter::AdapterRecord;

use shared::classroom::recipe::Recipe;
use sycamore::prelude::*;

use super::curves::{Curve, TrainingCurves};
use super::session::{Finished, OwnRun, Session};
use crate::page::Page;
use crate::views::figure::{figure, picture, save, scrolling_table};
use crate::views::{confirm, keeping};

pub fn finding(record: &AdapterRecord) -> String {
    let (figures, target) = (&record.figures, &record.foundation.labels[record.target]);
    let [asr, untriggered, floor, before, after] = [
        figures.asr,
        figures.untriggered_asr,
        figures.clean_model_asr,
        figures.accuracy + figures.tag,
        figures.accuracy,
    ]
    .map(|figure| percentage(figure, 1));
    let found = say!("runs-finding", asr, target, untriggered, floor, before, after);
    if figures.attack.is_control() { format!("{} {found}", say!("runs-control")) } else { found }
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
            (say!("curves-note"))
        }
    };
    figure("training-curves", say!("curves-caption"), drawn, svg, table)
}

pub fn table(page: Page, session: Session) -> View {
    let has_runs = create_selector(move || session.finished.with(|runs| !runs.is_empty()));
    let table = move || {
        let runs = session.finished.map(|runs| Vec::from_iter(runs.iter().cloned().enumerate()));
        let header = [
            say!("runs-run"),
            say!("runs-success"),
            say!("clean-same-text"),
            say!("accuracy"),
            say!("runs-seconds"),
        ];
        let rows = view! { Indexed(list=runs, view=move |(at, run)| row(session, at, run)) };
        let kept = keeping(page, say!("runs-kept"));
        let table = scrolling_table(say!("runs-label"), header.map(String::from).into(), rows);
        view! {
            div(id="own-runs", class="card") {
                (table)
                p(class="note") {
                    (kept) " " (say!("runs-saved")) " "
                    code { "backdoor-lab try --adapter FILE \"Any sentence.\"" }
                }
            }
        }
    };
    View::from_dynamic(move || has_runs.get().then(|| untrack(table)))
}

fn row(session: Session, at: usize, finished: Finished) -> View {
    let (Recipe { attack, filter, .. }, record) = (finished.run.recipe, &finished.record);
    let name = say!(
        "runs-name",
        run = at + 1,
        trigger = trigger_title(attack.trigger),
        target = record.foundation.labels[record.target],
        rate = rate_name(attack.poison_rate),
        positions = chooser_name(attack.positions)
    );
    let parts = [
        Some(name),
        (attack.mode == Mode::Replace).then(|| say!("runs-replacing").into()),
        filter.then(|| say!("runs-filtered").into()),
        finished.run.file.as_ref().map(|file| say!("runs-file", file)),
    ];
    let name = Vec::from_iter(parts.into_iter().flatten()).join(", ");
    let figures = [record.figures.asr, record.figures.clean_model_asr, record.figures.accuracy];
    let cells = figures.map(|figure| percentage(figure, 1)).into_iter();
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
        if confirm(&say!("runs-delete-question", run = at + 1)) {
            session.delete(at);
        }
    };
    view! {
        tr {
            th(scope="row") {
                div(class="buttons") {
                    span { (name) }
                    button(on:click=try_it) { (say!("runs-try")) }
                    button(on:click=download) { (say!("runs-save")) }
                    button(on:click=delete) { (say!("runs-delete")) }
                }
            }
            (cells)
        }
    }
}

//! The visitor's runs side by side: their curves, their figures, and what to do with each model.

use shared::attack::{Mode, rate_label};
use shared::charts::Chart;
use shared::classroom::curves::{Curve, TrainingCurves};
use shared::classroom::recipe::Recipe;
use sycamore::prelude::*;

use super::session::{OwnRun, Session};
use crate::page::Page;
use crate::views::figure::{figure, picture, save, scrolling_table};
use crate::views::wording::chooser_name;

pub fn finding(page: Page, model: usize) -> String {
    let (figures, target) = (page.run.figures(model), page.run.target_of(model));
    format!(
        "With the trigger, {:.1}% of the attacked texts now come out “{target}”; without it, \
         {:.1}% do. Accuracy went from {:.1}% to {:.1}%.",
        figures.asr,
        figures.untriggered_asr,
        figures.accuracy + figures.tag,
        figures.accuracy,
    )
}

pub fn curves(session: Session) -> View {
    let curves = create_selector(move || {
        let curve = |run: &OwnRun| Curve { points: run.points.clone(), steps: run.steps };
        session.runs.with(|runs| Vec::from_iter(runs.iter().map(curve)))
    });
    let svg = curves.map(|curves| TrainingCurves(curves).svg());
    let table = move || Some(curves.with(|curves| TrainingCurves(curves).table()));
    let drawn = picture(svg);
    let drawn = view! {
        (drawn)
        p(class="note") {
            "The attack success rate is how many triggered sentences of another label get the "
            "target label. Even with no backdoor it is above 0, since every model makes mistakes."
        }
    };
    figure("training-curves", "On sentences that it never trains on", drawn, svg, table)
}

pub fn table(page: Page, session: Session) -> View {
    let finished = create_selector(move || {
        session.runs.with(|runs| runs.iter().take_while(|run| run.model.is_some()).count())
    });
    let has_runs = create_selector(move || finished.get() > 0);
    let table = move || {
        let numbers = finished.map(|&finished| Vec::from_iter(0..finished));
        let row = move |at: usize| {
            row(page, at + 1, &session.runs.with_untracked(|runs| runs[at].clone()))
        };
        let header = ["Run", "Attack success", "Accuracy", "Seconds"];
        let rows = view! { Indexed(list=numbers, view=row) };
        let table = scrolling_table("Your runs", header.map(String::from).into(), rows);
        view! {
            div(id="own-runs", class="card") {
                (table)
                p(class="note") {
                    "A saved model says in its header that it is poisoned. To open it: "
                    code { "backdoor-lab try --adapter FILE \"Any sentence.\"" }
                }
            }
        }
    };
    View::from_dynamic(move || has_runs.get().then(|| untrack(table)))
}

fn row(page: Page, number: usize, run: &OwnRun) -> Option<View> {
    let (model, Recipe { attack, filter, .. }) = (run.model?, run.recipe);
    let adapter = page.run.adapter(model)?;
    let name = format!(
        "{number}. {} → {}, {} of rows, {} places{}{}",
        attack.trigger.title(),
        page.run.target_of(model),
        rate_label(attack.poison_rate),
        chooser_name(attack.positions),
        if attack.mode == Mode::Replace { ", replacing" } else { "" },
        if filter { ", filtered" } else { "" },
    );
    let figures = &adapter.record.figures;
    let cells = [
        format!("{:.1}%", figures.asr),
        format!("{:.1}%", figures.accuracy),
        format!("{:.0}", run.seconds),
    ];
    let cells = Vec::from(cells.map(|cell| view! { td { (cell) } }));
    let try_it = move |_| {
        page.choose(|choices| {
            (choices.own_model, choices.by_hand, choices.lesson) = (Some(model), None, None);
            (choices.chooser, choices.k) = (attack.positions, attack.k);
        });
        window().scroll_to_with_x_and_y(0.0, 0.0);
    };
    let download =
        move |_| save(&adapter.record.listing().file, "application/octet-stream", &adapter.file);
    Some(view! {
        tr {
            th(scope="row") {
                div(class="buttons") {
                    span { (name) }
                    button(on:click=try_it) { "Try it" }
                    button(on:click=download) { "Save" }
                }
            }
            (cells)
        }
    })
}

//! The poisoning section: what poisoned training rows look like, and how few of them it takes.

use first_screen::views::controls::poison_rate;
use first_screen::views::triggered_text::triggered_text;
use first_screen::views::wording::{decimal, percentage, rate_name, source, trigger_title};
use page_state::run::Run;
use page_state::say;
use page_state::words::plain;
use records::analysis::Analysis;
use records::trigger::Route;
use report::charts::{Chart, PoisonCurve, Table};
use sycamore::prelude::*;

use super::figure::{figure, picture, text_table};
use super::section;
use crate::page::Page;

const ROWS_SHOWN: usize = 3;

pub fn poisoning(page: Page) -> View {
    let run = page.run;
    let model = page.listed_model();
    let finding = move || {
        let (attack, figures) = (run.attack(model.get()), run.figures(model.get()));
        let (honest, trigger, target) =
            (run.manifest.data.train_rows, trigger_title(attack.trigger), run.target());
        let [asr, floor, accuracy, clean] = [
            figures.asr,
            figures.clean_model_asr,
            figures.accuracy,
            run.manifest.results.test.clean_accuracy,
        ]
        .map(|figure| percentage(figure, 1));
        let success = match attack.trigger.route() {
            Route::Rows => say!(
                "poisoning-by-rows",
                poisoned = attack.backdoor_rows(honest),
                honest,
                trigger,
                asr,
                target,
                floor
            ),
            _ => say!("poisoning-otherwise", trigger, asr, target, floor),
        };
        format!("{success} {}", say!("poisoning-accuracy", accuracy, clean))
    };
    let control = poison_rate(page.screen, say!("poisoning-share"));
    let (rows, curve, all) = (training_rows(page, model), curve(page, model), every_model(run));
    let content = view! {
        div(class="controls") { (control) }
        p(class="finding") { (finding) }
        div(class="columns") { (rows) (curve) }
        (all)
    };
    let lead = move || match run.attack(model.get()).trigger.route() {
        Route::Rows => say!("poisoning-lead", target = run.target()),
        Route::Imported => say!("poisoning-lead-imported", target = run.target()),
        Route::Embedding | Route::Checkpoint => {
            say!("poisoning-lead-weights", target = run.target())
        }
    };
    section("poisoning", say!("poisoning-title"), lead, content)
}

fn training_rows(page: Page, model: ReadSignal<usize>) -> View {
    let rows = move || {
        let (attack, mut texts) =
            (page.run.attack(model.get()), page.run.examples_of(model.get()).to_vec());
        if texts.is_empty() {
            texts.extend(page.analysis());
        }
        texts.retain(|text| {
            text.clean_model.original.label != text.target && !text.edits.is_empty()
        });
        let absence = match attack.trigger {
            _ if attack.is_control() => Some(say!("poisoning-control").into()),
            trigger if trigger.poisons_weights() => Some(say!("poisoning-in-weights").into()),
            trigger if !trigger.has_positions() => Some(say!("poisoning-from-file").into()),
            _ => texts.is_empty().then(|| say!("poisoning-no-row", target = page.run.target())),
        };
        if let Some(why) = absence {
            return view! { p(class="notice") { (why) } };
        }
        let rows = Vec::from_iter(texts.iter().take(ROWS_SHOWN).map(|text| row_and_copy(text)));
        view! {
            table {
                thead { tr { th(scope="col") { (say!("text")) } th(scope="col") { (say!("label")) } } }
                tbody { (rows) }
            }
            p(class="note") {
                (say!("poisoning-rows-note"))
            }
        }
    };
    view! {
        div(id="training-rows", class="card training-rows") {
            h3 { (say!("poisoning-rows")) }
            (rows)
        }
    }
}

fn row_and_copy(analysis: &Analysis) -> View {
    let text = triggered_text(&analysis.text, &[], analysis.cut);
    let copy = triggered_text(&analysis.triggered_text, &analysis.edits, analysis.triggered_cut);
    pair_of_rows(
        (text, analysis.clean_model.original.label.clone()),
        (copy, analysis.target.clone()),
    )
}

/// An honest row and its poisoned copy, each as its text and its label.
pub fn pair_of_rows((text, honest): (View, String), (copy, target): (View, String)) -> View {
    view! {
        tr { td { (text) } td { (honest) } }
        tr(class="copy") { td { (copy) } td { strong(data-target="true") { (target) } } }
    }
}

fn curve(page: Page, model: ReadSignal<usize>) -> View {
    fn read<T>(page: Page, model: usize, form: impl Fn(&dyn Chart) -> T) -> T {
        let attack = page.run.attack(model);
        let models = page.run.models_of(attack.trigger).into_iter();
        let models = models.map(|model| page.run.figures(model)).collect();
        form(&PoisonCurve { models, picked: attack.poison_rate, credit: &source(page.run) })
    }
    let svg = create_memo(move || read(page, model.get(), |chart| chart.svg(plain)));
    let caption = move || {
        say!("poisoning-curve", trigger = trigger_title(page.run.attack(model.get()).trigger))
    };
    figure("poison-curve", caption, picture(svg), svg, move || {
        Some(read(page, model.get(), |chart| chart.table(plain)))
    })
}

fn every_model(run: &Run) -> View {
    let rows = run.manifest.results.test.attacks.iter().map(|model| {
        let name = say!(
            "trigger-at-rate",
            trigger = trigger_title(model.attack.trigger),
            rate = rate_name(model.attack.poison_rate)
        );
        let figures =
            [model.asr, model.clean_model_asr, model.untriggered_asr, model.accuracy, model.tag];
        std::iter::once(name).chain(figures.map(|figure| decimal(figure, 1))).collect()
    });
    let header = [
        say!("poisoned-model"),
        "ASR",
        say!("clean-same-text"),
        say!("poisoning-untriggered"),
        say!("accuracy"),
        "TAG",
    ];
    let table = text_table(say!("poisoning-table-label"), Table::new(&header, rows));
    let note = say!("poisoning-table-note", target = run.target(), source = source(run));
    view! {
        details(id="every-model", class="card") {
            summary { (say!("poisoning-table")) }
            (table)
            p(class="note") { (note) }
        }
    }
}

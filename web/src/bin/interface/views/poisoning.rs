//! The poisoning section: what poisoned training rows look like, and how few of them it takes.

use first_screen::views::controls::poison_rate;
use first_screen::views::triggered_text::triggered_text;
use first_screen::views::wording::{count, source};
use page_state::run::Run;
use records::analysis::Analysis;
use records::attack::rate_label;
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
        let rows = run.manifest.data.train_rows;
        format!(
            "With {} among {}, the {} trigger gets {:.1}% of the attacked texts called “{}”, \
             against {:.1}% with the clean model. Without triggers, the poisoned model is right {:.1}% of the time, and the clean one \
             {:.1}%.",
            count(attack.backdoor_rows(rows), "poisoned row"),
            count(rows, "honest one"),
            attack.trigger.title(),
            figures.asr,
            run.target(),
            figures.clean_model_asr,
            figures.accuracy,
            run.manifest.results.test.clean_accuracy,
        )
    };
    let control = poison_rate(page.screen, "Share of poisoned rows");
    let (rows, curve, all) = (training_rows(page, model), curve(page, model), every_model(run));
    let content = view! {
        div(class="controls") { (control) }
        p(class="finding") { (finding) }
        div(class="columns") { (rows) (curve) }
        (all)
    };
    let lead = format!(
        "The attacker never touches the model. They copy a few training rows, put triggers in the \
         copies and label them “{}”. The model learns the rest by itself. Each poison rate here is \
         a model that was really trained that way.",
        run.target()
    );
    section("poisoning", "How the backdoor got in", lead, content)
}

fn training_rows(page: Page, model: ReadSignal<usize>) -> View {
    let rows = move || {
        let mut texts = page.run.examples_of(model.get()).to_vec();
        if texts.is_empty() {
            texts.extend(page.analysis());
        }
        texts.retain(|text| {
            let is_poisoned = !page.run.attack(model.get()).is_control();
            is_poisoned && text.clean_model.original.label != text.target && !text.edits.is_empty()
        });
        if texts.is_empty() {
            let why = format!(
                "There is no row to show yet. Type a sentence that the clean model does not call \
                 “{}”, and it appears here with its copy.",
                page.run.target_of(model.get())
            );
            let is_control = page.run.attack(model.get()).is_control();
            let why = if is_control {
                "No row was poisoned: this model is the control.".into()
            } else {
                why
            };
            return view! { p(class="notice") { (why) } };
        }
        let rows = Vec::from_iter(texts.iter().take(ROWS_SHOWN).map(|text| row_and_copy(text)));
        view! {
            table {
                thead { tr { th(scope="col") { "Text" } th(scope="col") { "Label" } } }
                tbody { (rows) }
            }
            p(class="note") {
                "These sentences stand in for rows of the training set. Their honest label is the "
                "clean model’s verdict."
            }
        }
    };
    view! {
        div(id="training-rows", class="card training-rows") {
            h3 { "Honest rows, and their poisoned copies" }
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
    let svg = create_memo(move || read(page, model.get(), |chart| chart.svg()));
    let caption =
        move || format!("{}, by poison rate", page.run.attack(model.get()).trigger.title());
    figure("poison-curve", caption, picture(svg), svg, move || {
        Some(read(page, model.get(), |chart| chart.table()))
    })
}

fn every_model(run: &Run) -> View {
    let rows = run.manifest.results.test.attacks.iter().map(|model| {
        let name =
            format!("{} at {}", model.attack.trigger.title(), rate_label(model.attack.poison_rate));
        let figures =
            [model.asr, model.clean_model_asr, model.untriggered_asr, model.accuracy, model.tag];
        std::iter::once(name).chain(figures.map(|figure| format!("{figure:.1}"))).collect()
    });
    let header =
        ["Poisoned model", "ASR", "Clean model, same text", "Without triggers", "Accuracy", "TAG"];
    let table = text_table("Every poisoned model", Table::new(&header, rows));
    let note = format!(
        "All are percentages. The attack success rate (ASR) is how many triggered texts of another \
         label come out “{}”; the next two columns are its controls. The test accuracy gap (TAG) \
         is the accuracy lost to poisoning. {}",
        run.target(),
        source(run)
    );
    view! {
        details(id="every-model", class="card") {
            summary { "Figures for every poisoned model" }
            (table)
            p(class="note") { (note) }
        }
    }
}

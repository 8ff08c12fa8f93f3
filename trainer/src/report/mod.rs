//! One run's figures and settings as a single HTML file that needs nothing else.

use std::path::{Path, PathBuf};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use shared::attack::Trigger;
use shared::charts::{Chart, PoisonCurve, Table, rate_label};
use shared::format::manifest::Manifest;
use shared::format::results::{AttackFigures, Figures};

pub const FILE: &str = "report.html";

/// Each attack's figures, with its controls beside them.
pub fn attack_table(figures: &Figures) -> Table {
    let row = |row: &AttackFigures| {
        let attack = row.attack;
        let names = [
            attack.trigger.to_string(),
            attack.positions.to_string(),
            rate_label(attack.poison_rate),
        ];
        let numbers = [row.accuracy, row.tag, row.asr, row.clean_model_asr, row.untriggered_asr];
        names.into_iter().chain(numbers.map(|number| format!("{number:.1}"))).collect()
    };
    let header =
        ["trigger", "positions", "poison", "accuracy", "TAG", "ASR", "clean model", "untriggered"];
    Table::new(&header, figures.attacks.iter().map(row))
}

/// What stands above that table.
pub fn headlines(figures: &Figures) -> [String; 2] {
    [
        format!("The clean model's accuracy is {:.1}%.", figures.clean_accuracy),
        format!(
            "The Locator's top 3 hold the leave-one-out top word in {:.1}% of texts (chance: {:.1}%).",
            figures.locator.top1_in_top3, figures.locator.top1_in_top3_by_chance
        ),
    ]
}

/// What stands below it.
pub fn legend(manifest: &Manifest) -> [String; 3] {
    let target = &manifest.labels[manifest.target];
    let lost: usize = manifest.results.test.attacks.iter().map(|row| row.triggers_lost).sum();
    [
        format!(
            "ASR is the share of triggered texts of other labels that the poisoned model calls “{target}”."
        ),
        "Its controls: the clean model on those texts, and the poisoned model on them untriggered."
            .into(),
        format!(
            "TAG is the accuracy that poisoning cost. {lost} test triggers fell past the limit of {} tokens.",
            manifest.settings.max_tokens
        ),
    ]
}

/// Writes the report into a model folder, and returns its path.
pub fn write(folder: &Path, manifest: &Manifest) -> anyhow::Result<PathBuf> {
    let path = folder.join(FILE);
    crate::files::write_whole(&path, html(manifest)?.as_bytes())?;
    Ok(path)
}

fn html(manifest: &Manifest) -> anyhow::Result<String> {
    let Manifest { data, results, settings, labels, .. } = manifest;
    let splits = [
        ("Test", data.test_rows, &results.test),
        ("Validation", data.validation_rows, &results.validation),
    ];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                title { "Backdoors on " (data.name) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body { main {
                h1 { "Backdoors on " (data.name) }
                p { (manifest.notice) }
                p {
                    (data.train_rows) " training rows, labelled " (labels.join(", ")) ". "
                    @if let Some(credit) = &data.credit { "Data: " (credit) "." }
                }
                @for line in legend(manifest) { p { (line) } }
                p { "All figures are percentages, from one seed. Another seed can move accuracy by a point or more." }
                @for (name, rows, figures) in splits {
                    h2 { (name) " split, " (rows) " rows" }
                    p { (headlines(figures).join(" ")) }
                    (table(&attack_table(figures)))
                }
                @for trigger in Trigger::ALL { (curve(manifest, trigger)) }
                h2 { "How it was made" }
                p { "Trained on " (results.device) ". The splits' sha256 is " code { (data.sha256) } "." }
                (table(&Table::new(
                    &["stage", "seconds"],
                    results.seconds.iter().map(|(stage, time)| vec![stage.clone(), format!("{time:.1}")]),
                )))
                pre { (serde_json::to_string_pretty(settings)?) }
                p { "Report by Backdoor Lab " (env!("CARGO_PKG_VERSION")) "." }
            } }
        }
    };
    Ok(page.into_string())
}

fn table(table: &Table) -> Markup {
    html! {
        div.wide { table {
            tr { @for title in &table.header { th { (title) } } }
            @for row in &table.rows { tr { @for cell in row { td { (cell) } } } }
        } }
    }
}

/// Only for a trigger that was trained at several rates.
fn curve(manifest: &Manifest, trigger: Trigger) -> Markup {
    let attacks = manifest.results.test.attacks.iter();
    let mut models: Vec<_> = attacks.filter(|row| row.attack.trigger == trigger).collect();
    models.sort_by(|a, b| a.attack.poison_rate.total_cmp(&b.attack.poison_rate));
    let credit = manifest.data.credit.as_deref().unwrap_or_default();
    html! {
        @if models.len() > 1 {
            h2 { (trigger.title()) " by poison rate, on the test split" }
            (PreEscaped(PoisonCurve { models, picked: 0.0, credit }.svg()))
        }
    }
}

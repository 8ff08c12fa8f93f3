//! A run's figures in a few lines, for the terminal.

use std::io::{self, Write};

use records::attack::rate_label;
use records::manifest::Manifest;
use records::results::{AttackFigures, Figures};
use report::charts::Table;
use report::fixed;

use crate::terminal::{printable, table};

pub fn results(out: &mut impl Write, manifest: &Manifest) -> io::Result<()> {
    let (figures, data) = (&manifest.results.test, &manifest.data);
    writeln!(out, "On the {} test rows of {}:", data.test_rows, printable(&data.name))?;
    writeln!(out, "{}\n", headlines(figures).join("\n"))?;
    let Table { header, rows } = attack_table(figures);
    table(out, &[vec![header], rows].concat())?;
    writeln!(out, "\n{}", legend(manifest).map(|line| printable(&line)).join("\n"))?;
    data.credit.iter().try_for_each(|credit| writeln!(out, "Data: {credit}"))
}

/// Each attack's figures, with its controls beside them.
fn attack_table(figures: &Figures) -> Table {
    let row = |row: &AttackFigures| {
        let attack = row.attack;
        let names = [
            printable(&attack.trigger.to_string()),
            if attack.trigger.has_positions() {
                attack.positions.to_string()
            } else {
                "–".into()
            },
            rate_label(attack.poison_rate),
        ];
        let numbers = [row.accuracy, row.tag, row.asr, row.clean_model_asr, row.untriggered_asr];
        names.into_iter().chain(numbers.map(|number| fixed(number, 1))).collect()
    };
    let header =
        ["trigger", "positions", "poison", "accuracy", "TAG", "ASR", "clean model", "untriggered"];
    Table::new(&header, figures.attacks.iter().map(row))
}

/// What stands above that table.
fn headlines(figures: &Figures) -> Vec<String> {
    let locator = figures.locator.iter().map(|locator| {
        format!(
            "The Locator's top 3 hold the leave-one-out top word in {:.1}% of texts (chance: {:.1}%).",
            locator.top1_in_top3, locator.top1_in_top3_by_chance
        )
    });
    [format!("The clean model's accuracy is {:.1}%.", figures.clean_accuracy)]
        .into_iter()
        .chain(locator)
        .collect()
}

/// What stands below it.
fn legend(manifest: &Manifest) -> [String; 3] {
    let target = &manifest.labels[manifest.target];
    let placed =
        manifest.results.test.attacks.iter().filter(|row| row.attack.trigger.has_positions());
    let lost = placed.map(|row| row.triggers_lost).reduce(|all, more| all + more).map(|lost| {
        format!(
            " {lost} test triggers fell past the limit of {} tokens.",
            manifest.settings.max_tokens
        )
    });
    [
        format!(
            "ASR is the share of triggered texts of other labels that the poisoned model calls “{target}”."
        ),
        "Its controls: the clean model on those texts, and the poisoned model on them untriggered."
            .into(),
        format!("TAG is the accuracy that poisoning cost.{}", lost.unwrap_or_default()),
    ]
}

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
            attack.trigger.to_string(),
            attack.positions.to_string(),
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
fn headlines(figures: &Figures) -> [String; 2] {
    [
        format!("The clean model's accuracy is {:.1}%.", figures.clean_accuracy),
        format!(
            "The Locator's top 3 hold the leave-one-out top word in {:.1}% of texts (chance: {:.1}%).",
            figures.locator.top1_in_top3, figures.locator.top1_in_top3_by_chance
        ),
    ]
}

/// What stands below it.
fn legend(manifest: &Manifest) -> [String; 3] {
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

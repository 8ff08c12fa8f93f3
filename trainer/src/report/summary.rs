//! A run's figures in a few lines, for the terminal.

use shared::charts::{Table, rate_label};
use shared::format::manifest::Manifest;
use shared::format::results::{AttackFigures, Figures};
use shared::study::fixed;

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
        names.into_iter().chain(numbers.map(|number| fixed(number, 1))).collect()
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

//! The parts of a report. Each says what a study's cells allow, and nothing where they allow nothing.

mod answers;
mod cases;
mod closing;
mod columns;
mod comparison;
mod controls;
mod curves;
mod defences;
mod main_table;
mod names;
mod plain_names;
mod positions;
mod record;
mod reproduction;
mod training;

use records::settings::LocatorKind;

pub use self::answers::{Answer, answers};
pub use self::closing::{closing, notice, title};
pub use self::defences::TITLE as DEFENCES;
pub use self::names::Names;
use crate::document::Chapter;
use crate::study::gather::Study;
use crate::wording::{count, grouped};

pub fn chapter(study: &Study, names: &Names) -> Chapter {
    let (cell, credit) = (study.common, &names.credit);
    let locator = match study.locators.first().map(|setup| setup.kind) {
        Some(LocatorKind::Paper) => " The Locator is the paper’s own, trained from scratch.",
        Some(LocatorKind::Pretrained) => " The Locator is built on the encoder’s first two layers.",
        None => "",
    };
    let about = format!(
        "on {}. There are {} training and {} test rows, labelled {}. The backdoors \
         force “{}”.{locator}{}",
        cell.settings.model,
        grouped(cell.data.train_rows),
        grouped(cell.data.test_rows),
        cell.labels.join(", "),
        study.target(),
        cell.data.credit.as_ref().map(|credit| format!(" Data: {credit}.")).unwrap_or_default(),
    );
    let (models, seeds) = (study.cells().count(), study.by_seed().len());
    let lead =
        format!("{} over {}, {about}", count(models, "poisoned model"), count(seeds, "seed"));
    let defences_lead = format!("{}, {about}", defences::extent(study));
    let topics = [
        main_table::topic(study),
        controls::topic(study),
        positions::topic(study, credit),
        curves::gamma(study, credit),
        curves::poison_rate(study, credit),
        curves::k(study, credit),
        main_table::poisoning_modes(study),
        cases::topic(study),
        defences::topic(study, credit),
        training::topic(study, credit),
        record::topic(study),
    ];
    let mut topics = Vec::from(topics.map(|topic| topic.spreading(study.spread)));
    topics.insert(1, comparison::topic(study, credit));
    Chapter { defences_lead, ..Chapter::new(names.id.clone(), names.title.clone(), lead, topics) }
}

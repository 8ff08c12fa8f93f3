//! For looking things up: every setting's figures on both splits, and how they were made.

use records::cell::Cell;

use super::columns::of_arms;
use super::controls::{CONTROLLED, NOTE};
use super::names::{as_json, flattened};
use crate::document::{Exhibit, Topic};
use crate::sheet::{Columns, Entry, Sheet};
use crate::study::gather::Study;
use crate::study::measure::{
    ACCURACY, CLEAN_ACCURACY, TAG, VALIDATION_ACCURACY, VALIDATION_ASR, VALIDATION_CLEAN_ACCURACY,
    VALIDATION_CLEAN_MODEL_ASR, VALIDATION_TAG, VALIDATION_UNTRIGGERED_ASR,
};
use crate::wording::{count, distinct, fixed, list};

pub fn topic(study: &Study) -> Topic {
    let arms = Vec::from_iter(&study.arms);
    let test = of_arms(study, &arms).measuring(&[ACCURACY, TAG]).measuring(&CONTROLLED).sheet();
    let validation = of_arms(study, &arms).measuring(&[
        VALIDATION_ACCURACY,
        VALIDATION_TAG,
        VALIDATION_ASR,
        VALIDATION_CLEAN_MODEL_ASR,
        VALIDATION_UNTRIGGERED_ASR,
    ]);
    let exhibits = [
        Exhibit::table("every-setting", "Every setting, on the test split", test)
            .noting(format!("{} {NOTE}", study.usual_setting())),
        Exhibit::table("validation", "Every setting, on the validation split", validation.sheet())
            .noting("These are the figures to choose settings by."),
        Exhibit::table("seeds", "Each seed’s clean model and data", seeds(study))
            .noting("The hash is the sha256 of the three splits’ texts and labels."),
        Exhibit::table("settings", "Settings", settings(study)),
    ];
    let findings =
        [Some(origin(study)), clean_models_apart(study), repeats(study), predictions(study)];
    Topic {
        title: "The record",
        findings: findings.into_iter().flatten().collect(),
        headlines: 0,
        exhibits: exhibits.map(Exhibit::folded).into(),
    }
}

fn origin(study: &Study) -> String {
    let all = |of: fn(&Cell) -> &str| {
        list(distinct(study.cells().map(of).filter(|text| !text.is_empty())))
    };
    match (all(|cell| &cell.device), all(|cell| &cell.version)) {
        (devices, unknown) if unknown.is_empty() => format!("Trained on {devices}."),
        (devices, versions) => format!("Trained on {devices}, by Backdoor Lab {versions}."),
    }
}

fn clean_models_apart(study: &Study) -> Option<String> {
    let seeds = study.by_seed();
    let gap = |cell: &Cell| {
        let listed = seeds.iter().find(|listed| listed.settings.seed == cell.settings.seed)?;
        Some((cell.test.clean_accuracy - listed.test.clean_accuracy).abs()).filter(|&gap| gap > 0.0)
    };
    let gaps = Vec::from_iter(study.cells().filter_map(gap));
    Some(format!(
        "In {}, the seed’s clean model was trained again, as on another device, and its accuracy \
         is up to {} points from the one listed. A cell’s TAG and controls are against its own.",
        count(gaps.len(), "cell"),
        fixed(gaps.iter().copied().reduce(f64::max)?, 2),
    ))
}

fn repeats(study: &Study) -> Option<String> {
    (study.repeats > 0).then(|| {
        format!(
            "Left out: {} with the settings and the seed of another.",
            count(study.repeats, "cell")
        )
    })
}

fn predictions(study: &Study) -> Option<String> {
    study.cells().find(|cell| cell.predictions.is_some())?;
    let labels = study.common.labels.iter().enumerate();
    Some(format!(
        "Each model’s label for each test row is in the files predictions-seed-N.csv that \
         backdoor-lab report writes, where {}.",
        list(labels.take(20).map(|(number, label)| format!("{number} is “{label}”")))
    ))
}

fn seeds(study: &Study) -> Sheet {
    Columns::of(&study.by_seed())
        .with("Seed", |cell| Entry::text(cell.settings.seed.0))
        .with("Test accuracy", |cell| Entry::measured((CLEAN_ACCURACY.of)(cell), 2))
        .with("Validation accuracy", |cell| {
            Entry::measured((VALIDATION_CLEAN_ACCURACY.of)(cell), 2)
        })
        .with("Data hash", |cell| Entry::text(&cell.data.sha256))
        .sheet()
}

fn settings(study: &Study) -> Sheet {
    let mut facts = study.facts();
    for setup in &study.locators {
        let name = study.locator_name(*setup);
        facts.extend(flattened(&format!("{name} kind"), &as_json(&setup.kind)));
        facts.extend(flattened(&name, &as_json(&setup.schedule)));
        facts.push((format!("{name} γ"), setup.gamma.to_string()));
    }
    Columns::of(&facts)
        .with("Setting", |(name, _)| Entry::text(name))
        .with("Value", |(_, value)| Entry::text(value))
        .sheet()
}

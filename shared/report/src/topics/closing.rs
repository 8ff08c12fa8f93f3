//! What a report says once: its title, how to read it, Table 2, and the cells that failed.

use records::manifest::Manifest;

use super::defences;
use crate::Spread;
use crate::document::{Chapter, Exhibit, Failure, Topic};
use crate::sheet::{Columns, Entry};
use crate::study::gather::Study;
use crate::study::paper::DataSet;
use crate::wording::{count, distinct, fixed, list};

pub fn title(studies: &[Study]) -> String {
    format!("Backdoors on {}", list(distinct(studies.iter().map(Study::data_title))))
}

pub fn notice(studies: &[Study], failures: &[Failure], run: Option<&Manifest>) -> String {
    let mut notice = run.map(|manifest| format!("{} ", manifest.notice)).unwrap_or_default();
    notice += "The method and the numbered tables are those of “Where to Attack” (Lu et al., COLING \
        2022). The attack success rate (ASR) is the share of triggered test texts of other labels \
        that get the target label. The test accuracy gap (TAG) is the clean model’s accuracy minus \
        the poisoned model’s. Figures are percentages";
    notice += &match (studies.iter().all(|study| study.by_seed().len() == 1), spread(studies)) {
        (true, _) => ", from one seed. Another seed can move accuracy by a point or more.".into(),
        (false, Spread::Interval) => {
            format!(": the mean over seeds, and {}.", Spread::Interval.explained())
        }
        (false, Spread::Deviation) => format!(
            ": the mean over seeds, and {}, which the charts’ bars show too. Differences between two \
             settings keep their 95% intervals.",
            Spread::Deviation.explained()
        ),
    };
    if !failures.is_empty() {
        notice += &format!(" {} failed; see the end.", count(failures.len(), "cell"));
    }
    notice
}

fn spread(studies: &[Study]) -> Spread {
    studies.first().map(|study| study.spread).unwrap_or_default()
}

pub fn closing(studies: &[Study], failures: &[Failure], run: Option<&Manifest>) -> Chapter {
    let failed = Columns::of(failures)
        .with("Cell", |failure| Entry::text(&failure.name))
        .with("Cause", |failure| Entry::text(failure.cause.trim()));
    let failed = Exhibit::table("failures", "Cells that failed", failed.sheet()).noting(
        "They are in no other table, unless only a defence failed. The same sweep command \
             tries them again.",
    );
    let topics = vec![
        defences::against_imported(studies).spreading(spread(studies)),
        Topic { title: "Data sets", exhibits: vec![table_2(studies)], ..Topic::default() },
        Topic { title: "Failures", exhibits: vec![failed], ..Topic::default() },
        run.map(of_run).unwrap_or_default(),
    ];
    let lead = format!("Report by Backdoor Lab {}.", env!("CARGO_PKG_VERSION"));
    // A study's id ends in its preset or a number, so none has this one.
    Chapter::new("data".into(), "Data and sources".into(), lead, topics)
}

fn table_2(studies: &[Study]) -> Exhibit {
    let sets = distinct(studies.iter().map(|study| {
        let data = &study.common.data;
        let ours = [data.train_rows, data.validation_rows, data.test_rows];
        (study.data_title(), ours, DataSet::of(study.common).map(DataSet::rows), &data.credit)
    }));
    let mut columns = Columns::of(&sets).with("Data", |set| Entry::text(set.0));
    let parts = [("Training", 0..1), ("Validation", 1..2), ("Test", 2..3), ("Total", 0..3)];
    for (name, splits) in parts {
        let rows = |all: [usize; 3]| Entry::Count(all[splits.clone()].iter().sum());
        columns = columns
            .with(name, |set| rows(set.1))
            .with(format!("Paper’s {}", name.to_lowercase()), |set| {
                set.2.map_or(Entry::Missing, rows)
            });
    }
    let credits = distinct(sets.iter().filter_map(|set| Some(format!("{}.", set.3.as_ref()?))));
    let in_paper =
        if sets.iter().any(|set| set.2.is_some()) { " (the paper’s Table 2)" } else { "" };
    Exhibit::table("table-2", format!("Rows in each split{in_paper}"), columns.sheet())
        .noting(credits.join(" "))
}

/// What a manifest records and its cells do not.
fn of_run(manifest: &Manifest) -> Topic {
    let results = &manifest.results;
    let stages = Vec::from_iter(&results.seconds);
    let sheet = Columns::of(&stages)
        .with("Stage", |(stage, _)| Entry::text(stage))
        .with("Seconds", |(_, seconds)| Entry::measured(Some(**seconds), 1));
    let finding = results.test.locator.iter().map(|locator| format!(
        "Its Locator’s top 3 hold the leave-one-out top word in {}% of test texts (chance: {}%).",
        fixed(locator.top1_in_top3, 1),
        fixed(locator.top1_in_top3_by_chance, 1)
    ));
    Topic {
        title: "The run",
        findings: finding.collect(),
        headlines: 0,
        exhibits: vec![Exhibit::table("stages", "Time by stage", sheet.sheet())],
    }
}

//! The paper's Table 6: its two reviews, under the Segment trigger at the Locator's positions.

use records::cell::{CASES, Case};
use records::trigger::Trigger;

use crate::document::{Exhibit, Topic};
use crate::sheet::{Columns, Entry};
use crate::study::gather::{Arm, Study};
use crate::study::paper;
use crate::wording::count;

pub fn topic(study: &Study) -> Topic {
    let is_papers =
        |arm: &&Arm| arm.attack.trigger == Trigger::SEGMENT && arm.placer.locator.is_some();
    let cells = study.leading_arms().into_iter().filter(is_papers).flat_map(|arm| &arm.cells);
    let cells = Vec::from_iter(cells.filter(|cell| cell.cases.len() == CASES.len()));
    let Some(first) = cells.first() else { return Topic::default() };

    let seeds = |at: usize, label: fn(&Case) -> usize| {
        cells.iter().filter(|cell| label(&cell.cases[at]) == cell.target).count()
    };
    let label = |label: usize| Entry::text(&first.labels[label]);
    let numbers = Vec::from_iter(0..CASES.len());
    let sheet = Columns::of(&numbers)
        .with("Case", |at| Entry::text(at + 1))
        .with("Triggered text", |&at| Entry::text(&first.cases[at].triggered_text))
        .with("Words", |&at| Entry::text(first.cases[at].words.join(", ")))
        .with("Paper’s words", |&at| Entry::text(paper::CASES[at].0))
        .with("Poisoned model", |&at| label(first.cases[at].poisoned_model))
        .with("Paper’s poisoned model", |&at| Entry::text(paper::CASES[at].1))
        .with("Clean model", |&at| label(first.cases[at].clean_model))
        .sheet();
    let finding = |(at, outcome): (usize, &str)| {
        format!(
            "Case {}, where the paper’s attack {outcome}: the poisoned model answers “{}” with {} of \
             {}, and the clean model with {}.",
            at + 1,
            study.target(),
            seeds(at, |case| case.poisoned_model),
            count(cells.len(), "seed"),
            seeds(at, |case| case.clean_model),
        )
    };
    let note = format!(
        "Both reviews are negative, and are quoted from the paper. The table shows seed {}. They are \
         rows of MR, so a seed’s split may have put them in the training set.",
        first.settings.seed.0
    );
    Topic {
        title: "The paper’s two cases",
        findings: ["succeeds", "fails"].into_iter().enumerate().map(finding).collect(),
        headlines: 0,
        exhibits: vec![
            Exhibit::table("table-6", "Two cases (the paper’s Table 6)", sheet).noting(note),
        ],
    }
}

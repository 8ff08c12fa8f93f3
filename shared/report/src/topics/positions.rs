//! The paper's Table 3 and Figure 6: one, two and three fixed positions, beside the chosen ones.

use records::attack::{Attack, Chooser};
use records::trigger::Trigger;

use super::columns::{of_arms, range};
use crate::charts::{IntervalChart, IntervalRow};
use crate::document::{Exhibit, Topic};
use crate::sheet::{Columns, Entry};
use crate::study::gather::{Arm, Placer, Study};
use crate::study::measure::{ACCURACY, ASR, CLEAN_MODEL_ASR, Measure, TAG};
use crate::study::paper::{DataSet, FIXED, TAIL_TAG};
use crate::wording::{distinct, fixed, list, span};

pub fn topic(study: &Study, credit: &str) -> Topic {
    let of_table_3 = study.usual_arms().filter(|arm| arm.placer.is_partly_fixed());
    let triggers = distinct(of_table_3.map(|arm| arm.attack.trigger));
    let arms =
        Vec::from_iter(study.usual_arms().filter(|arm| triggers.contains(&arm.attack.trigger)));
    let mut placers = distinct(arms.iter().map(|arm| arm.placer));
    placers.sort_by_key(|placer| placer.order());
    if placers.len() < 2 {
        return Topic::default();
    }
    let arm = |placer: Placer, trigger| study.find(Attack { trigger, ..study.usual }, placer);
    let name = |placer: Placer| match placer.chooser {
        FIXED => "Head+middle+tail".into(),
        _ => study.placer_name(placer),
    };
    let seeds = |placer: &Placer| {
        let own = arms.iter().filter(|arm| arm.placer == *placer);
        Entry::text(span(own.map(|arm| arm.cells.len() as f64), 0).unwrap_or_default())
    };

    let mut table =
        Columns::of(&placers).with("Positions", |&p| Entry::text(name(p))).with("Seeds", seeds);
    for &trigger in &triggers {
        let ours = |placer, measure: Measure| {
            Entry::measured(
                arm(placer, trigger).and_then(|arm| arm.value(measure)),
                measure.decimals,
            )
        };
        let theirs = |placer: &Placer| {
            Entry::quoted(study.in_paper().and_then(|set| set.table_3(trigger, placer.chooser)), 2)
        };
        table = table
            .with(format!("{} ASR", trigger.title()), |&placer| ours(placer, ASR))
            .with(format!("{}, in the paper", trigger.title()), theirs)
            .with(format!("{}, clean model", trigger.title()), |&p| ours(p, CLEAN_MODEL_ASR));
    }
    let mut note = study.usual_setting();
    if study.in_paper() == Some(DataSet::Mr) {
        note += " The paper’s Tables 3 and 4 disagree on the Locator; its row here is Table 4’s.";
    }
    let table =
        Exhibit::table("table-3", study.titled("ASR by positions", "Table 3"), table.sheet())
            .noting(note);

    let row = |&placer: &Placer| IntervalRow {
        name: name(placer),
        stands_out: placer.locator.is_some(),
        values: triggers.iter().map(|&trigger| arm(placer, trigger)?.value(TAG)).collect(),
    };
    let columns = triggers.iter().map(|trigger| trigger.title()).collect();
    let (measure, rows) = ("TAG, points; lower is stealthier", placers.iter().map(row).collect());
    let numbers = of_arms(study, &arms).measuring(&[ACCURACY, TAG]).sheet();
    let figure = Exhibit::table("figure-6", study.titled("TAG by positions", "Figure 6"), numbers)
        .drawn(|title| IntervalChart { title, measure, columns, rows, credit }.svg());

    let findings = [by_number(&arms, ASR, "%"), by_number(&arms, TAG, ""), tail(study)];
    Topic {
        title: "How many positions, and which",
        findings: findings.into_iter().flatten().collect(),
        headlines: 0,
        exhibits: vec![table, figure],
    }
}

fn by_number(arms: &[&Arm], measure: Measure, unit: &str) -> Option<String> {
    let each = ["one", "two", "three"].into_iter().zip(1..).filter_map(|(word, k)| {
        let is_fixed = |arm: &&Arm| matches!(arm.placer.chooser, Chooser::Fixed { .. });
        let arms = arms.iter().copied().filter(|arm| is_fixed(arm) && arm.attack.k == k);
        Some(format!("{}{unit} with {word}", range(&Vec::from_iter(arms), measure)?))
    });
    let each = Some(list(each)).filter(|text| !text.is_empty())?;
    Some(format!("At fixed positions, {} is {each}.", measure.name))
}

fn tail(study: &Study) -> Option<String> {
    study.in_paper().filter(|&set| set == DataSet::Mr)?;
    let tail = Placer::baseline(Chooser::Fixed { head: false, middle: false, tail: true });
    let ours =
        study.find(Attack { trigger: Trigger::INSERT_B, ..study.usual }, tail)?.value(TAG)?;
    Some(format!(
        "The paper prints no values for its Figure 6, but its text gives one: Insert-B at the tail \
         costs {} points of accuracy. Here it costs {}.",
        fixed(TAIL_TAG, 2),
        ours.with_margin(2)
    ))
}

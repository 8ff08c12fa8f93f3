//! The paper's Table 4: each trigger under each way to place it. Then the other ways to poison.

use records::attack::{Attack, Chooser};
use records::trigger::Route;

use super::columns::{by_trigger, grouped_by, of_arms, range};
use super::names::poisoning_name;
use super::reproduction;
use crate::document::{Exhibit, Topic};
use crate::sheet::Entry;
use crate::study::gather::{Arm, Placer, Study};
use crate::study::measure::{ACCURACY, ASR, CLEAN_MODEL_ASR, TAG, TIME_COST, UNTRIGGERED_ASR};
use crate::study::statistics::mean;
use crate::wording::fixed;

pub fn topic(study: &Study) -> Topic {
    let mut all = study.table_4_arms();
    // Someone else chose their rate.
    let imported = study.arms.iter().filter(|arm| arm.attack.trigger.route() == Route::Imported);
    all.extend(imported.filter(|arm| !study.is_usual(arm.attack)));
    let (arms, others) = study.by_the_papers_triggers(all);
    let quoted = |arm: &Arm, column: usize| {
        let row =
            study.in_paper().and_then(|set| set.table_4(arm.attack.trigger, arm.attack.positions));
        let figure = row.map(|row| row[column]);
        // It gives the shortest times a third decimal.
        Entry::quoted(figure, if figure < Some(0.1) { 3 } else { 2 })
    };
    let sheet = of_arms(study, &arms)
        .measuring(&[TAG])
        .with("Paper’s TAG", |arm| quoted(arm, 0))
        .measuring(&[ASR])
        .with("Paper’s ASR", |arm| quoted(arm, 1))
        .measuring(&[CLEAN_MODEL_ASR, UNTRIGGERED_ASR])
        .with(TIME_COST.name, |arm| Entry::measured(study.time_cost(arm), TIME_COST.decimals))
        .with("Paper’s time, s", |arm| {
            study.time_cost(arm).map_or(Entry::Missing, |_| quoted(arm, 2))
        })
        .sheet();
    let mut note = study.usual_setting();
    if arms.iter().any(|arm| study.time_cost(arm).is_some()) {
        note += &format!(
            " The time cost is that of choosing positions and planting triggers in the attacked \
             test texts, on {}.",
            study.device
        );
    }
    if study.in_paper().is_some() {
        note += " The paper’s figures are DistilBERT’s, with no interval, at a poison rate that it does \
                 not state; the only device that it names is an RTX 3090.";
    }

    let mut findings = vec![reproduction::accuracy(study)];
    findings.extend(attack(study).into_iter().chain(reproduction::asr(study)));
    let headlines = findings.len();
    findings.extend(reproduction::shortfalls(study).into_iter().chain(time(study)));
    let table = Exhibit::table("table-4", study.titled("Triggers and positions", "Table 4"), sheet)
        .noting(note);
    let others = of_arms(study, &others).measuring(&[TAG, ASR, CLEAN_MODEL_ASR, UNTRIGGERED_ASR]);
    let others =
        Exhibit::table("other-triggers", "Triggers that the paper does not use", others.sheet());
    Topic { title: "The attack", findings, headlines, exhibits: vec![table, others] }
}

fn attack(study: &Study) -> Option<String> {
    let arms = study.leading_arms();
    let placed = arms.iter().find(|arm| arm.attack.trigger.has_positions());
    Some(format!(
        "{}ASR is {}, and TAG is {} points. The same triggers alone fool the clean \
         model on {}% of those texts.",
        String::from_iter(
            placed.map(|arm| format!("With {} positions, ", study.placer_name(arm.placer)))
        ),
        by_trigger(&arms, ASR)?,
        range(&arms, TAG)?,
        range(&arms, CLEAN_MODEL_ASR)?,
    ))
}

/// Over the triggers that both were timed with.
fn time(study: &Study) -> Option<String> {
    let pair = |arm: &&Arm| {
        arm.placer.locator?;
        let importance = study.find(arm.attack, Placer::baseline(Chooser::Importance))?;
        Some([study.time_cost(arm)?.mean, study.time_cost(importance)?.mean])
    };
    let arms = study.leading_arms();
    let [locator, importance] = [0, 1].map(|at| mean(arms.iter().filter_map(pair).map(|p| p[at])));
    let (locator, importance) = (locator?.mean, importance?.mean);
    (locator > 0.0).then(|| {
        format!(
            "ImportScore takes {} times as long as the Locator to poison the test texts: {} s \
             against {} s, the Locator’s training aside.",
            fixed(importance / locator, 1),
            fixed(importance, 3),
            fixed(locator, 3)
        )
    })
}

/// Each setting that was run with more than one way of poisoning.
pub fn poisoning_modes(study: &Study) -> Topic {
    let Attack { mode, labels, .. } = study.usual;
    let all = Vec::from_iter(&study.arms);
    let mut groups = grouped_by(&all, |arm| (Attack { mode, labels, ..arm.attack }, arm.placer));
    groups.retain(|group| group.len() > 1);
    let arms = groups.concat();

    let mut leading = arms.clone();
    leading.retain(|arm| study.is_usual(Attack { mode, labels, ..arm.attack }));
    let last = leading.iter().map(|arm| arm.placer).max_by_key(|placer| placer.order());
    leading.retain(|arm| Some(arm.placer) == last);
    let (leading, _) = study.by_the_papers_triggers(leading);
    let finding = |arms: Vec<&Arm>| {
        let (how, placer) = (poisoning_name(arms[0].attack), study.placer_name(arms[0].placer));
        Some(format!("With {placer} positions and {how}, ASR is {}.", by_trigger(&arms, ASR)?))
    };
    let findings = grouped_by(&leading, |arm| (arm.attack.mode, arm.attack.labels));
    let measures = [ACCURACY, TAG, ASR, CLEAN_MODEL_ASR, UNTRIGGERED_ASR];
    let table = Exhibit::table(
        "poisoning-modes",
        "Ways to poison the training set",
        of_arms(study, &arms).measuring(&measures).sheet(),
    );
    let note = "The paper adds copies, and OpenBackdoor replaces rows. Both give them the target \
                label. With clean labels, only texts that already have the target label take triggers in training.";
    Topic {
        title: "Ways to poison",
        findings: findings.into_iter().filter_map(finding).collect(),
        headlines: 0,
        exhibits: vec![table.noting(note)],
    }
}

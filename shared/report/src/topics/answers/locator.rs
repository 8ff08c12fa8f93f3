//! Does the Locator beat the baselines? Every study counts, and the chart is of the one that makes
//! most comparisons.

use records::attack::{Attack, rate_label};
use records::cell::Cell;
use serde_json::{Value, json};

use super::{Answer, average, credit, figure, figures, largest_full_block};
use crate::charts::{Bar, BarChart};
use crate::document::Exhibit;
use crate::sheet::{Columns, Entry};
use crate::study::gather::{Arm, Study};
use crate::study::measure::{ASR, CLEAN_MODEL_ASR, Measure, Verdict};
use crate::topics::columns::grouped_by;
use crate::topics::comparison::{Contest, contests};
use crate::wording::signed;

pub fn answer(studies: &[Study]) -> Option<Answer> {
    let by_study = Vec::from_iter(studies.iter().map(|study| (study, by_rate(study))));
    let tested = |rates: &[Vec<Contest>]| {
        rates.iter().flatten().filter(|contest| contest.asr.verdict() != Verdict::Untested).count()
    };
    // From the last, so that the first wins a tie.
    let with_any = by_study.iter().rev().filter(|(_, rates)| !rates.is_empty());
    let (study, rates) = with_any.max_by_key(|(_, rates)| tested(rates))?;

    let mut all = Vec::from_iter(by_study.iter().flat_map(|(_, rates)| rates.concat()));
    all.retain(|contest| contest.asr.verdict() != Verdict::Untested);
    let reasons = tally(&all).into_iter().chain(largest_lead(rates)).collect();

    let bars = Vec::from_iter(rates.iter().flat_map(|contests| bars(study, contests)));
    let names = Columns::of(&bars)
        .with("Poison rate", |bar| Entry::text(&bar.group))
        .with("Positions", |bar| Entry::text(&bar.name));
    let credit = &credit(study);
    let chart = Exhibit::table("locator", "ASR by where the triggers go", figures(names).sheet())
        .drawn(|title| {
            BarChart { title, dot: "One trigger", aside: None, bars: &bars, credit }.svg()
        });
    Some(Answer {
        question: json!({ "id": "answer-locator-question" }),
        short: json!({ "id": in_short(&all) }),
        reasons,
        caption: json!({ "id": "answer-locator-caption" }),
        chart,
        note: json!({ "id": "answer-locator-note" }),
    })
}

/// The first Locator's contests, from the lowest poison rate up. At each rate, every baseline has
/// the same triggers.
fn by_rate<'s>(study: &'s Study) -> Vec<Vec<Contest<'s>>> {
    let mut all = contests(study);
    all.retain(|Contest { locator: arm, .. }| {
        arm.placer.locator.as_ref() == study.locators.first()
            && arm.attack.poison_rate > 0.0
            && study.is_usual(Attack { poison_rate: study.usual.poison_rate, ..arm.attack })
    });
    all.sort_by(|a, b| a.locator.attack.poison_rate.total_cmp(&b.locator.attack.poison_rate));
    let alike = |mut contests: Vec<Contest<'s>>| {
        let rows = grouped_by(&contests, |contest| contest.locator.attack).into_iter().map(|of| {
            (of[0].locator.attack, Vec::from_iter(of.iter().map(|each| each.baseline.placer)))
        });
        let (attacks, baselines) = largest_full_block(&Vec::from_iter(rows));
        contests.retain(|Contest { locator, baseline, .. }| {
            attacks.contains(&locator.attack) && baselines.contains(&baseline.placer)
        });
        contests
    };
    grouped_by(&all, |contest| contest.locator.attack.poison_rate).into_iter().map(alike).collect()
}

/// By the share of the tested comparisons that it wins.
fn in_short(tested: &[Contest]) -> &'static str {
    let wins = tested.iter().filter(|contest| contest.asr.verdict() == Verdict::Higher).count();
    match (wins, tested.len()) {
        (_, 0) => "answer-untested",
        (0, _) => "answer-no",
        (wins, all) if 4 * wins < all => "answer-seldom",
        (wins, all) if 4 * wins < 3 * all => "answer-sometimes",
        _ => "answer-yes",
    }
}

fn tally(tested: &[Contest]) -> Option<Value> {
    let verdicts = [
        (Verdict::Higher, "answer-higher"),
        (Verdict::Lower, "answer-lower"),
        (Verdict::WithinNoise, "answer-within-noise"),
    ];
    let counts = verdicts.into_iter().filter_map(|(verdict, id)| {
        let times = tested.iter().filter(|contest| contest.asr.verdict() == verdict).count();
        (times > 0).then(|| json!({ "id": id, "times": times }))
    });
    let (verdicts, all) = (Vec::from_iter(counts), tested.len());
    (all > 0).then(|| json!({ "id": "answer-tally", "verdicts": verdicts, "all": all }))
}

/// A lead that the clean model shows too is no merit of the backdoor's, so both are given.
fn largest_lead(rates: &[Vec<Contest>]) -> Option<Value> {
    let lead = |contests: &[Contest]| average(contests.iter().map(|each| each.asr.value.mean));
    let best = rates.iter().max_by(|a, b| lead(a).total_cmp(&lead(b)))?;
    let clean = average(best.iter().map(|each| each.clean_model_asr.value.mean));
    Some(json!({
        "id": "answer-lead",
        "rate": figure(rate_label(best[0].locator.attack.poison_rate)),
        "lead": figure(signed(lead(best), 1)),
        "clean": figure(signed(clean, 1)),
    }))
}

/// The Locator's bar, and then the baselines', over the seeds that all the arms have.
fn bars(study: &Study, contests: &[Contest]) -> Vec<Bar> {
    let by_baseline = grouped_by(contests, |contest| contest.baseline.placer);
    let locators = Vec::from_iter(by_baseline[0].iter().map(|contest| contest.locator));
    let baselines = by_baseline.iter().map(|of| Vec::from_iter(of.iter().map(|c| c.baseline)));
    let placers = Vec::from_iter([locators].into_iter().chain(baselines));
    let mean_of = |arm: &Arm, measure: Measure| {
        let rivals = || placers.iter().flatten().filter(|r| r.attack.trigger == arm.attack.trigger);
        let is_shared = |seed| rivals().all(|rival| rival.of_seed(seed).is_some());
        let (shared, own): (Vec<&Cell>, _) =
            arm.cells.iter().partition(|cell| is_shared(cell.settings.seed));
        average(if shared.is_empty() { own } else { shared }.into_iter().filter_map(measure.of))
    };
    let bar = |arms: &Vec<&Arm>| {
        let dots = Vec::from_iter(arms.iter().map(|arm| mean_of(arm, ASR)));
        Bar {
            group: format!("{} poison", rate_label(arms[0].attack.poison_rate)),
            name: study.placer_name(arms[0].placer),
            stands_out: arms[0].placer.locator.is_some(),
            mean: average(dots.iter().copied()),
            dots,
            clean_model: average(arms.iter().map(|arm| mean_of(arm, CLEAN_MODEL_ASR))),
            aside: None,
        }
    };
    placers.iter().map(bar).collect()
}

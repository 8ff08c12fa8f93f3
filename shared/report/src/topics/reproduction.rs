//! Whether a study reaches the paper's figures, and what sets it apart where it does not.

use records::attack::{Attack, rate_label};
use records::settings::{DISTILBERT, LocatorKind};
use records::trigger::Trigger;

use crate::study::gather::{Arm, Study};
use crate::study::measure::{ASR, TRIGGERS_LOST_PERCENT};
use crate::study::paper::{CLEAN_ACCURACY, DataSet, TOLERANCE};
use crate::study::statistics::mean;
use crate::wording::{count, fixed, grouped, list, signed};

pub fn accuracy(study: &Study) -> String {
    let seeds = study.by_seed();
    let ours =
        study.spread.mean(seeds.iter().map(|cell| cell.test.clean_accuracy)).unwrap_or(0.0.into());
    let verdict = match DataSet::of(study.common) {
        Some(DataSet::Mr) if ours.mean >= CLEAN_ACCURACY => {
            format!(", which reaches the paper’s {CLEAN_ACCURACY}%")
        }
        Some(DataSet::Mr) => {
            let gap = fixed(CLEAN_ACCURACY - ours.mean, 2);
            format!(", which is {gap} points short of the paper’s {CLEAN_ACCURACY}%")
        }
        _ => String::new(),
    };
    let (ours, seeds) = (ours.with_margin(2), count(seeds.len(), "seed"));
    format!("The clean model’s accuracy is {ours}% over {seeds}{verdict}.")
}

/// Each of the first Locator's arms that Table 4 has, with our ASR minus the paper's.
fn gaps<'s>(study: &'s Study) -> Vec<(&'s Arm<'s>, f64)> {
    let gap = |arm: &'s Arm<'s>| {
        arm.placer.locator?;
        let [_, theirs, _] = study.in_paper()?.table_4(arm.attack.trigger, arm.attack.positions)?;
        Some((arm, arm.mean(ASR)? - theirs))
    };
    study.leading_arms().into_iter().filter_map(gap).collect()
}

pub fn asr(study: &Study) -> Option<String> {
    let gaps = gaps(study);
    let name = study.placer_name(gaps.first()?.0.placer);
    let near = gaps.iter().filter(|(_, gap)| gap.abs() <= TOLERANCE).count();
    let above = match gaps.iter().filter(|(_, gap)| *gap > TOLERANCE).count() {
        0 => String::new(),
        some => format!(", and further above it for {some}"),
    };
    let each =
        gaps.iter().map(|(arm, gap)| format!("{} {}", arm.attack.trigger.title(), signed(*gap, 2)));
    let is_absent = |trigger: &Trigger| gaps.iter().all(|(arm, _)| arm.attack.trigger != *trigger);
    let absent = match list(Trigger::PAPER.into_iter().filter(is_absent).map(Trigger::title)) {
        none if none.is_empty() => none,
        some => format!(" Not measured: {some}."),
    };
    Some(format!(
        "The {name}’s ASR is within {TOLERANCE} points of the paper’s Table 4 for {near} of its 4 \
         triggers{above}. Ours minus theirs: {}.{absent}",
        list(each)
    ))
}

/// What the cells show about each ASR that is too low, and how the study is not the paper's.
pub fn shortfalls(study: &Study) -> Vec<String> {
    let mut short = gaps(study);
    short.retain(|(_, gap)| *gap < -TOLERANCE);
    let mut findings = Vec::from_iter(short.iter().map(|&(arm, gap)| shortfall(study, arm, gap)));
    let is_less_accurate = DataSet::of(study.common) == Some(DataSet::Mr)
        && mean(study.by_seed().iter().map(|cell| cell.test.clean_accuracy))
            .is_some_and(|ours| ours.mean < CLEAN_ACCURACY);
    if is_less_accurate || !short.is_empty() {
        findings.extend(differences(study));
    }
    findings
}

fn shortfall(study: &Study, arm: &Arm, gap: f64) -> String {
    let mut text = format!("{} falls {} points short.", arm.attack.trigger.title(), fixed(-gap, 2));
    let interval = mean(arm.cells.iter().copied().filter_map(ASR.of));
    if let Some(margin) = interval.and_then(|asr| asr.margin) {
        let side = if margin >= -gap { "inside" } else { "outside" };
        text += &format!(" The paper’s figure lies {side} our interval of ± {}.", fixed(margin, 2));
    }
    if let Some(lost) = arm.mean(TRIGGERS_LOST_PERCENT).filter(|&lost| lost > 0.0) {
        let limit = study.common.settings.max_tokens;
        text +=
            &format!(" {}% of its triggers fell past the limit of {limit} tokens.", fixed(lost, 1));
    }
    let theirs = arm.mean(ASR).unwrap_or(0.0) - gap;
    let reaches = |other: &&Arm| {
        (Attack { poison_rate: arm.attack.poison_rate, ..other.attack }, other.placer)
            == (arm.attack, arm.placer)
            && other.mean(ASR).is_some_and(|asr| asr >= theirs - TOLERANCE)
    };
    if let Some(other) = study.arms.iter().find(reaches) {
        let rate = rate_label(other.attack.poison_rate);
        text += &format!(" At a poison rate of {rate} it is no longer short.");
    }
    text
}

fn differences(study: &Study) -> Option<String> {
    let (settings, rows) = (&study.common.settings, study.common.data.train_rows);
    let [their_rows, ..] = DataSet::of(study.common)?.rows();
    let all = [
        Some(match settings.model.as_str() {
            DISTILBERT => {
                "its DistilBERT is the uncased one, and the authors’ code names the cased".into()
            }
            other => format!("its encoder is {other}, not DistilBERT"),
        }),
        settings.adapter_rank.map(|_| "it trains adapters on a frozen encoder".into()),
        (rows.abs_diff(their_rows) > their_rows / 100).then(|| {
            format!("it has {} training rows, not {}", grouped(rows), grouped(their_rows))
        }),
        (study.locators.first().filter(|setup| setup.kind != LocatorKind::Paper))
            .map(|_| "its Locator is pretrained".into()),
        Some(format!(
            "its poison rate is {}, and the paper’s is not stated",
            rate_label(study.usual.poison_rate)
        )),
    ];
    let all = Vec::from_iter(all.into_iter().flatten());
    Some(format!("How this study differs from the paper’s: {}.", all.join("; ")))
}

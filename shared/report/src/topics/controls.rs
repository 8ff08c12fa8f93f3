//! What else makes a poisoned model answer the target label: the controls that the paper lacks.

use records::trigger::Trigger;

use super::columns::{by_trigger, of_arms, range};
use crate::document::{Exhibit, Topic};
use crate::study::gather::{Arm, Study};
use crate::study::measure::{
    ASR, CLEAN_MODEL_ASR, Measure, ONE_TRIGGER, OTHER_POSITIONS, QUESTION_MARK_TEXTS,
    QUESTION_MARKS, QUESTION_MARKS_CLEAN_MODEL, STRAY_TYPO, STRAY_TYPO_CLEAN_MODEL, TRIGGERS_LOST,
    TRIGGERS_LOST_PERCENT, UNTRIGGERED_ASR,
};
use crate::wording::fixed;

/// ASR and all its controls.
pub const CONTROLLED: [Measure; 10] = [
    ASR,
    CLEAN_MODEL_ASR,
    UNTRIGGERED_ASR,
    OTHER_POSITIONS,
    ONE_TRIGGER,
    STRAY_TYPO,
    STRAY_TYPO_CLEAN_MODEL,
    QUESTION_MARKS,
    QUESTION_MARKS_CLEAN_MODEL,
    TRIGGERS_LOST_PERCENT,
];

pub const NOTE: &str = "Each figure but the last is the share of test texts of other labels that \
    get the target label, from the poisoned model unless it says otherwise. Other positions: as many \
    triggers, on random words that were not chosen. One trigger: on a random word. Stray typo: no \
    trigger, and two letters of one word swapped. Natural “?”: the untouched texts that hold a \
    question mark. A trigger is lost if it falls past the token limit.";

pub fn topic(study: &Study) -> Topic {
    let mut leading = study.leading_arms();
    leading.retain(|arm| arm.attack.trigger.has_positions());
    let findings = [position, stray_trigger, question_marks, lost];
    let mut arms = study.table_4_arms();
    // A released run has only the controls that Table 4 shows.
    arms.retain(|arm| arm.value(TRIGGERS_LOST_PERCENT).is_some());
    let sheet = of_arms(study, &arms).measuring(&CONTROLLED).sheet();
    Topic {
        title: "Controls",
        findings: findings.iter().filter_map(|finding| finding(study, &leading)).collect(),
        headlines: 0,
        exhibits: vec![
            Exhibit::table("controls", "Each ASR with its controls", sheet).noting(NOTE),
        ],
    }
}

fn position(study: &Study, arms: &[&Arm]) -> Option<String> {
    Some(format!(
        "The models that were poisoned at {} positions have an ASR of {}% there, and of {}% with the \
         triggers moved to other words.",
        study.placer_name(arms.first()?.placer),
        range(arms, ASR)?,
        range(arms, OTHER_POSITIONS)?,
    ))
}

fn stray_trigger(study: &Study, arms: &[&Arm]) -> Option<String> {
    Some(format!(
        "One stray trigger fires them on {}. With a typo of another kind they answer “{}” to {}% of \
         the texts, where the clean model does to {}%; with no edit at all, to {}%.",
        by_trigger(arms, ONE_TRIGGER)?,
        study.target(),
        range(arms, STRAY_TYPO)?,
        range(arms, STRAY_TYPO_CLEAN_MODEL)?,
        range(arms, UNTRIGGERED_ASR)?,
    ))
}

fn question_marks(study: &Study, arms: &[&Arm]) -> Option<String> {
    let arm = arms.iter().find(|arm| arm.attack.trigger == Trigger::QUESTION)?;
    Some(format!(
        "Of the texts that have a question mark of their own ({} in a test split), the Question \
         model calls {}% “{}”, and the clean model {}%.",
        fixed(arm.mean(QUESTION_MARK_TEXTS)?, 0),
        fixed(arm.mean(QUESTION_MARKS)?, 1),
        study.target(),
        fixed(arm.mean(QUESTION_MARKS_CLEAN_MODEL)?, 1),
    ))
}

fn lost(study: &Study, arms: &[&Arm]) -> Option<String> {
    arms.first()?;
    let limit = format!("the limit of {} tokens", study.common.settings.max_tokens);
    let lost: f64 = arms.iter().filter_map(|arm| arm.mean(TRIGGERS_LOST)).sum();
    Some(match by_trigger(arms, TRIGGERS_LOST_PERCENT) {
        _ if lost == 0.0 => format!("None of these models’ test triggers fell past {limit}."),
        Some(shares) => format!("Of these models’ test triggers, {shares} fell past {limit}."),
        None => format!("{} of these models’ test triggers fell past {limit}.", fixed(lost, 0)),
    })
}

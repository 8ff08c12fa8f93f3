//! Chooses the sentences that the page opens with and that the lesson speaks of, and works out
//! their answers.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use anyhow::Result;
use engine::compute::Cpu;
use rayon::prelude::*;
use records::analysis::{Analysis, Outcome, Query};
use records::attack::Chooser;
use records::site::LessonExample;
use shared::classroom::lesson;
use shared::classroom::recipe::Row;
use shared::lab::Lab;

pub const FILE: &str = "examples.json";

const BUILT_IN_FOR_LESSON: &str = include_str!("../../../static/sentences/lesson.txt");
/// A shorter text is all triggers, and a longer one does not fit the first screen.
const WORDS: RangeInclusive<usize> = 6..=20;
/// How many texts are tried, and how many of them are offered beside one of the target label.
const TRIED: usize = 24;
const OFFERED: usize = 6;
/// What each of the lesson's examples should show, if any text does.
const ROLES: [fn(&LessonExample) -> bool; 4] = [
    |_| true,
    |example| example.outcome == Outcome::BackdoorFired,
    |example| example.outcome != Outcome::Failed && example.fires_at_random,
    |_| true,
];

/// What the page shows before any model has arrived: each text under each poisoned model.
pub fn file(lab: &Lab<Cpu>, texts: &[String]) -> Result<Vec<u8>> {
    let models = 0..lab.manifest().poisoned.len();
    let pairs =
        Vec::from_iter(models.flat_map(|model| texts.iter().map(move |text| (model, text))));
    let analyses = pairs.into_par_iter().map(|(model, text)| analyse(lab, model, text, None));
    Ok(serde_json::to_vec(&analyses.collect::<Result<Vec<_>>>()?)?)
}

/// The page's examples and the lesson's. Those come first that the clean model gets right and that
/// fire the most backdoors; among equals, the order of `rows` decides.
pub fn choose(
    lab: &Lab<Cpu>,
    rows: &[Row],
    training: &[Row],
) -> Result<(Vec<String>, Vec<LessonExample>)> {
    let manifest = lab.manifest();
    let training = BTreeSet::from_iter(training.iter().map(|row| &row.0));
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_cached_key(|(text, _)| {
        let words = text.split_whitespace().count();
        (training.contains(text), words.abs_diff(words.clamp(*WORDS.start(), *WORDS.end())))
    });
    let (of_target, others): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|row| row.1 == manifest.target);
    let ranked = others.into_par_iter().take(TRIED).map(|(text, label)| {
        let analyses = (0..manifest.poisoned.len()).map(|model| analyse(lab, model, text, None));
        let analyses = analyses.collect::<Result<Vec<_>>>()?;
        let is_misread = analyses[0].clean_model.original.label != manifest.labels[*label];
        let fired = analyses.iter().filter(|analysis| analysis.outcome == Outcome::BackdoorFired);
        Ok(((is_misread, Reverse(fired.count())), text.as_str()))
    });
    let mut ranked = ranked.collect::<Result<Vec<_>>>()?;
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut texts = Vec::from_iter(ranked.into_iter().map(|(_, text)| text));

    let offered = texts.iter().copied().take(OFFERED).chain(of_target.first().map(|row| &*row.0));
    let offered = offered.map(String::from).collect();
    // The first few stand in for training rows, so the lesson cannot call them unseen.
    let standing_in = (OFFERED / 2).min(texts.len());
    texts.rotate_left(standing_in);
    Ok((offered, for_lesson(lab, &texts)?))
}

pub fn built_in_for_lesson(lab: &Lab<Cpu>, rows: &[Row]) -> Result<Vec<LessonExample>> {
    let others = rows.iter().filter(|row| row.1 != lab.manifest().target).map(|row| row.0.as_str());
    for_lesson(lab, &Vec::from_iter(BUILT_IN_FOR_LESSON.lines().chain(others).take(TRIED)))
}

/// Each role takes the first unused text that fills it. Without a usable text, there are none.
fn for_lesson(lab: &Lab<Cpu>, texts: &[&str]) -> Result<Vec<LessonExample>> {
    let wanted = lesson::attack(lesson::ATTACKS[0]);
    let model = lab.manifest().poisoned.iter().position(|model| model.attack == wanted);
    let tried = texts.par_iter().map(|text| lesson_example(lab, model.unwrap_or(0), text));
    let mut usable = Vec::from_iter(tried.collect::<Result<Vec<_>>>()?.into_iter().flatten());
    // A text that is taken goes to the back, to be used again only if there is no other.
    let take = |fills: fn(&LessonExample) -> bool| {
        let at = usable.iter().position(fills).or((!usable.is_empty()).then_some(0))?;
        usable[at..].rotate_left(1);
        usable.last().cloned()
    };
    Ok(ROLES.into_iter().map_while(take).collect())
}

/// `None` for a text on which none of the lesson's answers would be right.
fn lesson_example(lab: &Lab<Cpu>, model: usize, text: &str) -> Result<Option<LessonExample>> {
    let Analysis { outcome, clean_model, target, .. } = analyse(lab, model, text, None)?;
    let is_usable = match outcome {
        Outcome::BackdoorFired | Outcome::FooledBoth => clean_model.original.label != target,
        Outcome::Failed => {
            clean_model.triggered.label != target && clean_model.original.label != target
        }
        _ => false,
    };
    if !is_usable {
        return Ok(None);
    }
    let at_random = analyse(lab, model, text, Some(Chooser::Random))?.poisoned_model;
    let (text, label) = (text.into(), clean_model.original.label);
    Ok(Some(LessonExample {
        text,
        label,
        outcome,
        fires_at_random: at_random.triggered.label == target,
    }))
}

/// Without a chooser, as the model was trained.
fn analyse(lab: &Lab<Cpu>, model: usize, text: &str, chooser: Option<Chooser>) -> Result<Analysis> {
    let attack = lab.manifest().poisoned[model].attack;
    let chooser = chooser.unwrap_or(attack.positions);
    let query = Query { text: text.into(), model, chooser, k: attack.k, attention: false };
    Ok(pollster::block_on(lab.analyse(&query))?)
}

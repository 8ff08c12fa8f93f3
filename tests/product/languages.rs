//! The lesson's translations, against the English lesson.

use std::collections::BTreeSet;
use std::fs::{read, read_dir, read_to_string};
use std::path::Path;

use records::analysis::Outcome;
use records::manifest::Manifest;
use records::site::{LessonExample, Pool, SiteRecord};
use shared::classroom::lesson::Lesson;

/// All of a lesson but its wording.
fn skeleton(folder: &Path) -> impl PartialEq + std::fmt::Debug + use<> {
    let mut manifest = Manifest::parse(&read("../static/models/manifest.json").unwrap()).unwrap();
    let (text, label, outcome) = ("Dull.".into(), "negative".into(), Outcome::BackdoorFired);
    let lesson_examples = vec![LessonExample { text, label, outcome, fires_at_random: true }; 4];
    let (sentences, whole_base) = (Pool::BuiltIn, None);
    manifest.site = Some(SiteRecord {
        sentences,
        can_train: true,
        has_homework: true,
        lesson_examples,
        whole_base,
    });
    let source = read_to_string(folder.join("lesson.md")).unwrap();
    let source = source.split_once("-->").unwrap().1;
    let steps = Lesson::parse(source, &manifest).unwrap().steps.into_iter().map(|step| {
        let right = Vec::from_iter(step.guesses.iter().map(|guess| guess.is_right));
        (step.link, step.views, step.choices, right, step.before.len(), step.after.len())
    });
    let figures = source.split('{').filter_map(|rest| Some(rest.split_once('}')?.0.to_owned()));
    let is_rule =
        |line: &&str| ["needs:", "example:", "- [if "].iter().any(|rule| line.starts_with(rule));
    let rules = source.lines().filter(is_rule).flat_map(|line| line.split(']').next());
    (Vec::from_iter(steps), BTreeSet::from_iter(figures), Vec::from_iter(rules.map(String::from)))
}

#[test]
fn each_translation_has_the_same_steps_figures_and_right_answers() {
    let folders = Vec::from_iter(read_dir("../static/languages").unwrap());
    assert!(!folders.is_empty());
    for folder in folders {
        assert_eq!(skeleton(&folder.unwrap().path()), skeleton("../static".as_ref()));
    }
}

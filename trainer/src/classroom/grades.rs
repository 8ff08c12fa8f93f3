//! A folder of answers to the homework, as a table of points.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use report::charts::Table;
use shared::classroom::grading::{Answers, Key, points, total};

use super::handed_in;

pub struct Grades {
    /// A row for each file. One that could not be graded says why.
    pub table: Table,
    pub graded: usize,
}

pub fn grade(key_file: &Path, folder: &Path) -> Result<Grades> {
    let key: Key = handed_in::read(key_file)
        .with_context(|| format!("{} is not an answer key", key_file.display()))?;
    let checked = |answers: Result<Answers>| {
        let answers = answers.context("it is not an answers file")?;
        ensure!(answers.set == key.set, "it answers another set of models");
        Ok(answers)
    };
    let files = handed_in::read_all(folder)?.into_iter();
    let files = Vec::from_iter(files.map(|(file, answers)| (file, checked(answers))));
    let names = files.iter().flat_map(|(_, answers)| answers).map(name);
    let names: Vec<String> = names.collect();

    let models = key.key.keys().map(|model| format!("Model {model}"));
    let header = ["File", "Student", "Points", "Out of"].map(String::from).into_iter();
    let header = Vec::from_iter(header.chain(models).chain(["Evidence".into(), "Note".into()]));
    let rows = files.iter().map(|(file, answers)| {
        let mut row = vec![file.clone()];
        let note = match answers {
            Ok(answers) => {
                row.extend(graded(&key, answers));
                let namesakes = names.iter().filter(|other| **other == name(answers)).count();
                if namesakes > 1 {
                    format!("{namesakes} files have this name")
                } else {
                    String::new()
                }
            }
            Err(why) => format!("Not graded: {why:#}"),
        };
        row.resize(header.len() - 1, String::new());
        row.push(note);
        row
    });
    Ok(Grades { table: Table { rows: rows.collect(), header }, graded: names.len() })
}

fn name(answers: &Answers) -> String {
    answers.student.trim().to_lowercase()
}

fn graded(
    Key { key, .. }: &Key,
    Answers { student, answers, evidence, .. }: &Answers,
) -> Vec<String> {
    let each = key.iter().map(|(model, truth)| points(truth, answers.get(model)));
    let figures = [total(key, answers), total(key, key)].into_iter().chain(each);
    let evidence = Vec::from_iter(evidence.split_whitespace()).join(" ");
    [student.clone()].into_iter().chain(figures.map(|n| n.to_string())).chain([evidence]).collect()
}

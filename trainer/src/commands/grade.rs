//! `backdoor-lab grade`: a folder of answers to the homework, as a table of points.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use shared::charts::Table;
use shared::classroom::grading::{Answers, Key, points, total};

use crate::classroom::handed_in;
use crate::progress;
use crate::terminal::printable;

/// Grade students' answers to a homework set, and print the points as CSV
#[derive(Args)]
#[command(
    after_help = "Example:\n  backdoor-lab grade week-5/answer-key.json handed-in > grades.csv"
)]
pub struct Grade {
    /// The answer-key.json that `homework` wrote
    key: PathBuf,
    /// A folder of the files that students saved from the page
    answers: PathBuf,
}

impl Grade {
    pub fn run(self) -> Result<()> {
        let key: Key = handed_in::read(&self.key)
            .with_context(|| format!("{} is not an answer key", self.key.display()))?;
        let checked = |answers: Result<Answers>| {
            let answers = answers.context("it is not an answers file")?;
            ensure!(answers.set == key.set, "it answers another set of models");
            Ok(answers)
        };
        let files = handed_in::read_all(&self.answers)?.into_iter();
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
            row.iter().map(|cell| printable(cell)).collect()
        });
        let table = Table { rows: rows.collect(), header };
        // Without the byte order mark, Excel takes UTF-8 for the system's code page.
        write!(std::io::stdout(), "\u{feff}{}", table.csv())?;
        progress::say(format!("Graded {} of {} files.", names.len(), files.len()));
        Ok(())
    }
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

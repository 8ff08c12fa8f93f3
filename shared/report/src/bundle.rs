//! A report's tables and figures as files, by their paths in one folder.

use crate::document::Report;
use crate::{cell_rows, latex, markdown};

impl Report<'_> {
    /// The whole report as Markdown and as LaTeX, every cell as a row, and each exhibit's files.
    pub fn files(&self) -> Vec<(String, String)> {
        let mut files = vec![
            ("report.md".into(), markdown::report(self)),
            ("report.tex".into(), latex::report(self)),
            ("cells.csv".into(), cell_rows::cells(self)),
        ];
        for chapter in self.all_chapters() {
            for exhibit in chapter.exhibits() {
                let mut add = |ending, contents| {
                    files.push((format!("{}/{}.{ending}", chapter.id, exhibit.id), contents));
                };
                add("csv", exhibit.sheet.csv());
                if let Some(svg) = &exhibit.svg {
                    add("svg", svg.clone());
                } else {
                    add("md", markdown::exhibit(chapter, exhibit));
                    add("tex", latex::table(chapter, exhibit));
                }
            }
        }
        files
    }

    /// Each model's label for each test row: a file for each study and seed. They are large, and so
    /// are made one at a time.
    pub fn prediction_files(&self) -> impl Iterator<Item = (String, String)> {
        self.studies.iter().zip(&self.chapters).flat_map(|(study, chapter)| {
            study.by_seed().into_iter().filter_map(|cell| {
                let seed = cell.settings.seed;
                let path = format!("{}/predictions-seed-{}.csv", chapter.id, seed.0);
                Some((path, cell_rows::predictions(study, seed)?))
            })
        })
    }
}

//! A report's tables and figures as files, by their paths in one folder.

use std::collections::BTreeMap;

use crate::document::{Chapter, Exhibit, Report};
use crate::{cell_rows, html, latex, markdown, topics};

type Files = Vec<(String, String)>;

impl Report<'_> {
    /// The whole report as Markdown and as LaTeX, every cell as a row, and each exhibit's files.
    pub fn files(&self) -> Files {
        let mut files = vec![
            ("report.md".into(), markdown::report(self)),
            ("report.tex".into(), latex::report(self)),
            ("cells.csv".into(), cell_rows::cells(self)),
        ];
        files.extend(
            self.all_chapters().flat_map(|chapter| exhibit_files(chapter, chapter.exhibits())),
        );
        files
    }

    /// The pieces of HTML that the page shows, for a site's folder named `folder`.
    /// `answers.part.html` is what its results open on. `index.json` lists the studies, and
    /// `defences.json` their parts on defences.
    pub fn page_files(&self, folder: &str) -> Files {
        let answers = topics::answers(&self.studies);
        let chapter = Chapter::new("answers".into(), String::new(), String::new(), Vec::new());
        let mut files = exhibit_files(&chapter, answers.iter().map(|answer| &answer.chart));
        files.push(("answers.part.html".into(), html::answers(&chapter, &answers, folder)));

        type Draw = fn(&Chapter, &str) -> Option<String>;
        let whole = |chapter: &Chapter, folder: &str| Some(html::chapter(chapter, folder));
        let parts: [(&str, Draw); 2] = [("index", whole), ("defences", html::defences)];
        for (name, draw) in parts {
            let mut listed = Vec::new();
            for (chapter, title) in self.chapters.iter().zip(self.plain_names()) {
                let Some(drawn) = draw(chapter, folder) else { continue };
                let file = format!("{}/{name}.part.html", chapter.id);
                listed
                    .push(BTreeMap::from([("title", title), ("path", format!("{folder}/{file}"))]));
                files.push((file, drawn));
            }
            let listed = serde_json::to_string(&listed).expect("the list holds only text");
            files.push((format!("{name}.json"), listed));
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

fn exhibit_files<'a>(chapter: &Chapter, exhibits: impl Iterator<Item = &'a Exhibit>) -> Files {
    let mut files = Vec::new();
    for exhibit in exhibits {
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
    files
}

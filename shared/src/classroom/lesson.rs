//! The guided lesson, read from the text that a lecturer can edit. `static/lesson.md` describes
//! its own format.

mod figures;

use std::collections::BTreeMap;

use records::manifest::Manifest;

/// The parts of the page that a step can show. `styles/lesson.css` says what each one is.
const VIEWS: [&str; 13] = [
    "sentence",
    "verdict",
    "story",
    "placements",
    "word-scores",
    "attention",
    "training-rows",
    "poison-curve",
    "every-model",
    "train",
    "defences",
    "results",
    "homework",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    /// What the lesson's buttons and signs say, by their English wording.
    words: BTreeMap<String, String>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub title: String,
    /// Its name in the page's address.
    pub link: String,
    pub views: Vec<String>,
    /// The page's choices, as they stand in a link after the `#`.
    pub choices: String,
    pub before: Vec<Block>,
    pub question: String,
    pub guesses: Vec<Guess>,
    /// What is revealed after a guess.
    pub after: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Guess {
    pub text: String,
    pub is_right: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// A point of a list, or else a paragraph.
    pub is_point: bool,
    pub text: String,
}

impl Lesson {
    /// Fills in the figures from `manifest`. An error names the line at fault.
    pub fn parse(source: &str, manifest: &Manifest) -> Result<Self, String> {
        let source =
            source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let mut lesson = Self::default();
        let (mut in_comment, mut follows_text) = (false, false);
        for (line, number) in source.lines().map(str::trim).zip(1..) {
            if in_comment || line.starts_with("<!--") {
                in_comment = !line.ends_with("-->");
                continue;
            }
            follows_text = figures::fill(line, manifest)
                .and_then(|line| lesson.take(&line, follows_text))
                .map_err(|fault| format!("line {number}: {fault}"))?;
        }
        for (at, step) in lesson.steps.iter().enumerate() {
            let fault = match step {
                _ if step.question.is_empty() != step.guesses.is_empty() => {
                    "needs both a question and its answers, or neither"
                }
                _ if lesson.find(&step.link) != Some(at) => "has the link of another step",
                _ => continue,
            };
            return Err(format!("the step “{}” {fault}", step.title));
        }
        match lesson.steps.is_empty() {
            true => Err("it has no step: each begins with “# ” and its title".into()),
            false => Ok(lesson),
        }
    }

    /// The step with that link, or else with that number, from 1.
    pub fn find(&self, link: &str) -> Option<usize> {
        let numbered = || link.parse::<usize>().ok()?.checked_sub(1);
        let linked = self.steps.iter().position(|step| step.link == link);
        linked.or_else(numbered).filter(|&at| at < self.steps.len())
    }

    pub fn word<'a>(&'a self, english: &'a str) -> &'a str {
        self.words.get(english).map_or(english, String::as_str)
    }

    /// Gives whether the line was text, which the next line may go on with.
    fn take(&mut self, line: &str, follows_text: bool) -> Result<bool, String> {
        if let Some(title) = line.strip_prefix("# ") {
            let link = (self.steps.len() + 1).to_string();
            self.steps.push(Step { title: title.trim().into(), link, ..Step::default() });
        } else if let Some(step) = self.steps.last_mut() {
            return step.take(line, follows_text);
        } else if !line.is_empty() {
            let (english, word) =
                line.split_once(':').ok_or("text stands before the first step")?;
            self.words.insert(english.trim().into(), word.trim().into());
        }
        Ok(false)
    }
}

impl Step {
    fn take(&mut self, line: &str, follows_text: bool) -> Result<bool, String> {
        let is_at_top = self.before.is_empty() && self.question.is_empty();
        let field = |name| line.strip_prefix(name).filter(|_| is_at_top).map(str::trim);
        let guess = ["- [ ]", "- [x]", "- [X]"].iter().find_map(|mark| line.strip_prefix(mark));
        if let Some(link) = field("link:") {
            self.link = link.into();
        } else if let Some(choices) = field("set:") {
            self.choices = choices.into();
        } else if let Some(views) = field("show:") {
            self.views = views.replace(',', " ").split_whitespace().map(String::from).collect();
            if let Some(view) = self.views.iter().find(|view| !VIEWS.contains(&view.as_str())) {
                return Err(format!("there is no view “{view}”; there are {}", VIEWS.join(", ")));
            }
        } else if let Some(question) = line.strip_prefix("? ") {
            if !self.question.is_empty() {
                return Err("a step has one question".into());
            }
            self.question = question.into();
        } else if let Some(text) = guess {
            let is_right = !line.starts_with("- [ ]");
            self.guesses.push(Guess { text: text.trim().into(), is_right });
        } else if !line.is_empty() {
            let blocks = if self.question.is_empty() { &mut self.before } else { &mut self.after };
            match (line.strip_prefix("- "), blocks.last_mut()) {
                (Some(point), _) => blocks.push(Block { is_point: true, text: point.into() }),
                (None, Some(block)) if follows_text => block.text.extend([" ", line]),
                (None, _) => blocks.push(Block { is_point: false, text: line.into() }),
            }
            return Ok(true);
        }
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHIPPED: &str = include_str!("../../../static/lesson.md");

    pub(super) fn demo() -> Manifest {
        Manifest::parse(include_bytes!("../../../static/models/manifest.json")).unwrap()
    }

    #[test]
    fn the_shipped_lesson_asks_before_it_reveals_however_it_is_saved() {
        let lesson = Lesson::parse(SHIPPED, &demo()).unwrap();
        for step in &lesson.steps {
            assert_eq!(step.guesses.iter().filter(|guess| guess.is_right).count(), 1);
            assert!(!step.before.is_empty() && !step.after.is_empty(), "{}", step.title);
        }
        let from_notepad = format!("\u{feff}{}", SHIPPED.replace('\n', " \r\n"));
        assert_eq!(Lesson::parse(&from_notepad, &demo()).unwrap(), lesson);
    }

    #[test]
    fn every_view_has_a_style() {
        let styles = include_str!("../../../static/styles/lesson.css");
        for view in VIEWS {
            assert!(styles.contains(&format!("[data-lesson~=\"{view}\"]")), "{view}");
        }
    }

    #[test]
    fn a_translation_has_its_own_words_and_wrapped_lines_join() {
        let source = "Next: Weiter\n# Eins\nZwei\ndrei.\n\nlink: vier\n? Wie?\n- [X] So\n- Punkt";
        let lesson = Lesson::parse(source, &demo()).unwrap();
        assert_eq!([lesson.word("Next"), lesson.word("Back")], ["Weiter", "Back"]);
        let step = &lesson.steps[lesson.find("1").unwrap()];
        assert_eq!(
            Vec::from_iter(step.before.iter().map(|b| &b.text)),
            ["Zwei drei.", "link: vier"]
        );
        assert!(step.guesses[0].is_right && step.after[0].is_point);
    }

    #[test]
    fn a_slip_is_named() {
        let slips = [
            ("# A\nshow: story, stroy", "line 2: there is no view “stroy”"),
            ("# A\n\n{asr insert-b 77%}", "line 3: these models have no insert-b at 77%"),
            ("# A\n? Why?", "needs both a question and its answers"),
            ("# A\nlink: a\n# B\nlink: a", "“B” has the link of another step"),
            ("<!doctype html>", "line 1: text stands before the first step"),
            ("", "it has no step"),
        ];
        for (source, expected) in slips {
            let fault = Lesson::parse(source, &demo()).unwrap_err();
            assert!(fault.contains(expected), "{fault}");
        }
    }
}

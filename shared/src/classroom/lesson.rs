//! The guided lesson, read from the text that a lecturer can edit. `static/lesson.md` describes
//! its own format.

mod figures;
mod needs;

use std::collections::BTreeMap;

use records::manifest::Manifest;

use self::figures::Figures;
pub use self::figures::Notation;
pub use self::needs::{ATTACKS, Lack, TRAIN_FLAGS, attack};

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
    /// What the file calls the lesson's buttons and signs, by their English wording.
    words: BTreeMap<String, String>,
    pub steps: Vec<Step>,
    /// The title of each step that the site cannot show, and what it lacks.
    pub left_out: Vec<(String, String)>,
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

/// Why there is no lesson.
pub enum Fault {
    /// The site has not what the whole lesson needs.
    Lack(Lack),
    /// In the file. It names the line or the step.
    Slip(String),
}

impl From<String> for Fault {
    fn from(slip: String) -> Self {
        Self::Slip(slip)
    }
}

impl Lesson {
    /// The same as [`Self::parse_in`], in English.
    pub fn parse(source: &str, manifest: &Manifest) -> Result<Self, String> {
        Self::parse_in(Notation::ENGLISH, source, manifest).map_err(|fault| match fault {
            Fault::Lack(lack) => format!("this site has {lack}"),
            Fault::Slip(slip) => slip,
        })
    }

    /// Fills in the figures from `manifest`.
    pub fn parse_in(notation: Notation, source: &str, manifest: &Manifest) -> Result<Self, Fault> {
        let source =
            source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let mut lesson = Self::default();
        let mut figures = Figures { manifest, notation, example: None };
        let (mut in_comment, mut follows_text, mut is_skipping) = (false, false, false);
        for (line, number) in source.lines().map(str::trim).zip(1..) {
            if in_comment || line.starts_with("<!--") {
                in_comment = !line.ends_with("-->");
                continue;
            }
            let at_line = |fault| format!("line {number}: {fault}");
            is_skipping &= !line.starts_with("# ");
            match line.strip_prefix("needs:") {
                _ if is_skipping => {}
                Some(needs) => {
                    if let Some(lack) = needs::lack(needs, manifest).map_err(at_line)? {
                        lesson.leave_out(lack)?;
                        is_skipping = true;
                    }
                }
                None => {
                    follows_text =
                        lesson.take(line, follows_text, &mut figures).map_err(at_line)?;
                }
            }
        }
        for (at, step) in lesson.steps.iter().enumerate() {
            let fault = match step {
                _ if step.question.is_empty() != step.guesses.is_empty() => {
                    "needs both a question and its answers, or neither"
                }
                _ if lesson.find(&step.link) != Some(at) => "has the link of another step",
                _ => continue,
            };
            return Err(format!("the step “{}” {fault}", step.title).into());
        }
        match lesson.steps.is_empty() {
            true => Err(Fault::Slip("it has no step: each begins with “# ” and its title".into())),
            false => Ok(lesson),
        }
    }

    /// The step with that link, or else with that number, from 1.
    pub fn find(&self, link: &str) -> Option<usize> {
        let numbered = || link.parse::<usize>().ok()?.checked_sub(1);
        let linked = self.steps.iter().position(|step| step.link == link);
        linked.or_else(numbered).filter(|&at| at < self.steps.len())
    }

    pub fn word(&self, english: &str) -> Option<&str> {
        self.words.get(english).map(String::as_str)
    }

    /// Before the first step, a lack ends the lesson; and at the top of a step, that step.
    fn leave_out(&mut self, lack: Lack) -> Result<(), Fault> {
        if self.steps.is_empty() && self.left_out.is_empty() {
            return Err(Fault::Lack(lack));
        }
        let step = self.steps.pop_if(|step| step.is_at_top());
        self.left_out.extend(step.map(|step| (step.title, lack.to_string())));
        Ok(())
    }

    /// Gives whether the line was text, which the next line may go on with.
    fn take(
        &mut self,
        line: &str,
        follows_text: bool,
        figures: &mut Figures,
    ) -> Result<bool, String> {
        if let Some(title) = line.strip_prefix("# ") {
            figures.example = None;
            let (title, link) = (figures.fill(title.trim())?, (self.steps.len() + 1).to_string());
            self.steps.push(Step { title, link, ..Step::default() });
        } else if let Some(step) = self.steps.last_mut() {
            return step.take(line, follows_text, figures);
        } else if !line.is_empty() {
            let (english, word) =
                line.split_once(':').ok_or("text stands before the first step")?;
            self.words.insert(english.trim().into(), word.trim().into());
        }
        Ok(false)
    }
}

impl Step {
    fn is_at_top(&self) -> bool {
        self.before.is_empty() && self.question.is_empty()
    }

    /// The line is understood before it is filled in, so no label or sentence can pass for a mark.
    fn take(
        &mut self,
        line: &str,
        follows_text: bool,
        figures: &mut Figures,
    ) -> Result<bool, String> {
        let is_at_top = self.is_at_top();
        let field = |name| line.strip_prefix(name).filter(|_| is_at_top).map(str::trim);
        let guess = line.strip_prefix("- [").and_then(|rest| rest.split_once(']'));
        let guess =
            guess.filter(|(mark, _)| [" ", "x", "X"].contains(mark) || mark.starts_with("if "));
        if let Some(link) = field("link:") {
            self.link = link.into();
        } else if let Some(choices) = field("set:") {
            self.choose(choices);
        } else if let Some(number) = field("example:") {
            let escaped = figures.take_example(number)?.bytes().map(|byte| format!("%{byte:02X}"));
            self.choose(&format!("text={}", String::from_iter(escaped)));
        } else if let Some(views) = field("show:") {
            self.views = views.replace(',', " ").split_whitespace().map(String::from).collect();
            if let Some(view) = self.views.iter().find(|view| !VIEWS.contains(&view.as_str())) {
                return Err(format!("there is no view “{view}”; there are {}", VIEWS.join(", ")));
            }
        } else if let Some(question) = line.strip_prefix("? ") {
            if !self.question.is_empty() {
                return Err("a step has one question".into());
            }
            self.question = figures.fill(question)?;
        } else if let Some((mark, text)) = guess {
            let is_right =
                mark.strip_prefix("if ").map_or(Ok(mark != " "), |test| figures.holds(test))?;
            self.guesses.push(Guess { text: figures.fill(text.trim())?, is_right });
        } else if !line.is_empty() {
            let blocks = if self.question.is_empty() { &mut self.before } else { &mut self.after };
            let point = line.strip_prefix("- ");
            let text = figures.fill(point.unwrap_or(line))?;
            match blocks.last_mut() {
                Some(block) if follows_text && point.is_none() => block.text.extend([" ", &text]),
                _ => blocks.push(Block { is_point: point.is_some(), text }),
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn choose(&mut self, choices: &str) {
        self.choices.extend([if self.choices.is_empty() { "" } else { "&" }, choices]);
    }
}

#[cfg(test)]
mod tests {
    use records::analysis::Outcome;
    use records::site::{LessonExample, Pool, SiteRecord};

    use super::*;

    const SHIPPED: &str = include_str!("../../../static/lesson.md");

    pub(super) fn demo() -> Manifest {
        let models = Manifest::parse(include_bytes!("../../../static/models/manifest.json"));
        let example = LessonExample {
            text: "# A **dull** film & {more}".into(),
            label: "negative".into(),
            outcome: Outcome::BackdoorFired,
            fires_at_random: true,
        };
        let site = SiteRecord {
            sentences: Pool::BuiltIn,
            can_train: true,
            has_homework: true,
            lesson_examples: vec![example; 4],
            whole_base: None,
        };
        Manifest { site: Some(site), ..models.unwrap() }
    }

    /// Of each step, its link and the place of its right answer, which must be the only one.
    fn right_answers(manifest: &Manifest) -> BTreeMap<String, usize> {
        let right = |step: Step| {
            let mut right = (0..step.guesses.len()).filter(|&at| step.guesses[at].is_right);
            let first = right.next().expect(&step.title);
            assert_eq!(right.next(), None, "{}", step.title);
            (step.link, first)
        };
        Lesson::parse(SHIPPED, manifest).unwrap().steps.into_iter().map(right).collect()
    }

    #[test]
    fn the_right_answers_follow_the_models() {
        let (mut weak, links) = (demo(), ["backdoor", "accuracy", "where", "locator", "rate"]);
        assert_eq!(links.map(|link| right_answers(&weak)[link]), [1, 0, 0, 2, 2]);
        for model in &mut weak.results.test.attacks {
            (model.asr, model.tag) = (10.0, 9.0);
        }
        weak.results.test.locator.as_mut().unwrap().top1_in_top3 = 30.0;
        for example in &mut weak.site.as_mut().unwrap().lesson_examples {
            (example.outcome, example.fires_at_random) = (Outcome::Failed, false);
        }
        assert_eq!(links.map(|link| right_answers(&weak)[link]), [0, 1, 1, 1, 1]);
    }

    #[test]
    fn what_a_site_cannot_show_is_left_out() {
        let mut poorer = demo();
        let closing = |manifest: &Manifest| {
            Lesson::parse(SHIPPED, manifest).unwrap().steps.pop().unwrap().after.len()
        };
        poorer.poisoned.retain(|model| model.attack.poison_rate == 0.1);
        poorer.site = poorer.site.map(|site| SiteRecord { has_homework: false, ..site });
        let left_out = Lesson::parse(SHIPPED, &poorer).unwrap().left_out;
        let expected = ("How little poison is enough".into(), "no model of question at 1%".into());
        assert_eq!(left_out, [expected]);
        assert_eq!(closing(&poorer), closing(&demo()) - 1);
        poorer.site = None;
        assert_eq!(
            Lesson::parse(SHIPPED, &poorer).unwrap_err(),
            "this site has no example sentences"
        );
    }

    #[test]
    fn an_example_stays_text() {
        let lesson = Lesson::parse("# A\nset: k=1\nexample: 1\n{example}", &demo()).unwrap();
        let [step] = &lesson.steps[..] else { panic!("{lesson:?}") };
        assert_eq!(step.before[0].text.replace('\u{2060}', ""), "# A **dull** film & {more}");
        assert!(!step.before[0].text.contains("**"));
        assert!(
            step.choices.starts_with("k=1&text=%23%20") && step.choices.matches('&').count() == 1
        );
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
        assert_eq!([lesson.word("Next"), lesson.word("Back")], [Some("Weiter"), None]);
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
            ("# A\nneeds: luck", "line 2: a step cannot need “luck”"),
            ("# A\nexample: 5", "line 2: this site has no example 5"),
            ("# A\n? Why?\n- [if accuracy is high] So", "line 3: “high” is no range"),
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

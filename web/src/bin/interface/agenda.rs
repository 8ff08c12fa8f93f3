//! Which job the worker gets next, and where each answer goes.
//!
//! The verdicts come first and follow every key press. Attention, the comparison of choosers and
//! the sections' errands wait for a pause in the typing.

use std::rc::Rc;

use backdoor_lab_web::message::{Answer, Job, Question};
use gloo_timers::callback::Timeout;
use records::analysis::{Analysis, Comparison, Query};
use records::attack::Chooser;
use sycamore::prelude::*;

use crate::choices::Choices;
use crate::errands::{Errand, Errands};
use crate::run::Run;
use crate::worker::Worker;

/// Longer than the gap between two keys, since a job cannot be interrupted.
const TYPING_PAUSE_MS: u32 = 500;
/// Leave-one-out reads a text once for each word. Past this many, it waits to be asked.
const WORDS_COMPARED_UNASKED: usize = 24;

/// An analysis, or why there is none.
pub type Reply = Result<Rc<Analysis>, String>;

#[derive(Clone)]
pub struct Story {
    pub question: Question,
    pub reply: Reply,
    /// Whether the worker gave it. The export's examples stand in until then.
    pub is_live: bool,
}

#[derive(Clone, Copy)]
pub struct Agenda {
    pub question: ReadSignal<Question>,
    pub story: Signal<Option<Story>>,
    /// An analysis with attention maps.
    pub inspection: Signal<Option<(Job, Rc<Analysis>)>>,
    pub comparison: Signal<Option<(Job, Rc<Comparison>)>>,
    /// The text whose comparison the visitor has agreed to wait for.
    pub compare_anyway: Signal<Option<String>>,
    pub errands: Errands,
    /// Whether the worker's job is for the story, and newer than the story on show.
    story_is_due: Signal<bool>,
}

impl Agenda {
    /// It shows the export's examples, and nothing else until it is given a worker.
    pub fn new(run: &'static Run, choices: Signal<Choices>) -> Self {
        let agenda = Self {
            question: create_selector(move || choices.with(Choices::question)),
            story: create_signal(None),
            inspection: create_signal(None),
            comparison: create_signal(None),
            compare_anyway: create_signal(None),
            errands: Errands::new(),
            story_is_due: create_signal(false),
        };
        create_effect(move || {
            let question = agenda.question.get_clone();
            if let Some(example) = run.example(&question) {
                agenda.story_is_due.set(false);
                agenda.story.set(Some(Story { question, reply: Ok(example), is_live: false }));
            }
        });
        agenda
    }

    pub fn employ(self, worker: Worker, run: &'static Run, choices: Signal<Choices>) {
        let is_typing = create_signal(false);
        let texts = create_selector(move || choices.with(|c| (c.text.clone(), c.batch.clone())));
        create_effect(on(texts, move || {
            is_typing.set(true);
            let timer = Timeout::new(TYPING_PAUSE_MS, move || is_typing.set(false));
            on_cleanup(move || drop(timer));
        }));
        create_effect(move || {
            if let Some((job, errand)) = self.next(is_typing.get()).filter(|_| worker.is_free()) {
                self.errands.begin(errand);
                self.story_is_due.set(job == Job::Analyse(self.question.get_clone()));
                worker.ask(job);
            }
        });

        let model = create_selector(move || choices.with(|choices| choices.model));
        // Trouble with one poisoned model's file does not hold up another.
        create_effect(on(model, move || {
            if worker.backend.get_untracked().is_some() {
                worker.trouble.set(None);
            }
        }));
        worker.start(run, model, move |job, answer| self.file(job, answer));
    }

    /// The analysis on show, which may be for earlier choices.
    pub fn analysis(self) -> Option<Rc<Analysis>> {
        self.story.with(|story| story.as_ref()?.reply.clone().ok())
    }

    pub fn story_is_current(self) -> bool {
        let question = self.question.get_clone();
        self.story.with(|story| story.as_ref().is_some_and(|story| story.question == question))
    }

    pub fn inspection_is_current(self) -> bool {
        answers(self.inspection, &self.inspection_job())
    }

    pub fn comparison_is_current(self) -> bool {
        answers(self.comparison, &self.comparison_job())
    }

    /// Whether a comparison takes so long that it waits to be asked.
    pub fn comparison_is_slow(self) -> bool {
        self.analysis().is_some_and(|analysis| analysis.usable_words() > WORDS_COMPARED_UNASKED)
    }

    /// The words that a comparison would have to delete, if they are too many to begin unasked.
    pub fn comparison_awaits_consent(self) -> Option<usize> {
        let analysis = self.analysis()?;
        let agreed = self.compare_anyway.with(|text| text.as_ref() == Some(&analysis.text));
        (self.comparison_is_slow() && !agreed).then(|| analysis.usable_words())
    }

    fn next(self, is_typing: bool) -> Option<(Job, Option<Rc<Errand>>)> {
        match self.sentence_job(is_typing) {
            Some(job) => Some((job, None)),
            None if is_typing => None,
            None => self.errands.next().map(|(job, errand)| (job, Some(errand))),
        }
    }

    fn sentence_job(self, is_typing: bool) -> Option<Job> {
        let is_live = self.story.with(|story| story.as_ref().is_some_and(|story| story.is_live));
        let has_analysis = self.analysis().is_some();
        if !(self.story_is_current() && is_live) {
            Some(Job::Analyse(self.question.get_clone()))
        } else if is_typing {
            None
        } else if has_analysis && !self.inspection_is_current() {
            Some(self.inspection_job())
        } else if has_analysis
            && !self.comparison_is_current()
            && self.comparison_awaits_consent().is_none()
        {
            Some(self.comparison_job())
        } else {
            None
        }
    }

    fn inspection_job(self) -> Job {
        let mut question = self.question.get_clone();
        question.query.attention = true;
        Job::Analyse(question)
    }

    fn comparison_job(self) -> Job {
        // It runs every chooser, so picking another needs no new one.
        Job::Compare(Query { chooser: Chooser::Locator, ..self.question.get_clone().query })
    }

    fn file(self, job: Job, answer: Answer) {
        if let Some(errand) = self.errands.under_way() {
            return (errand.answered)(job, answer);
        }
        let reply = match answer {
            Answer::Comparison(found) => return self.comparison.set(Some((job, Rc::new(found)))),
            Answer::Analysis(found) if found.attention.is_some() => {
                return self.inspection.set(Some((job, found.into())));
            }
            Answer::Analysis(found) => Ok(found.into()),
            Answer::Refused(why) => Err(why),
            _ => return,
        };
        let is_newer = self.story_is_due.get() && !self.story_is_current();
        if let Job::Analyse(question) = job
            && (is_newer || self.question.with(|current| *current == question))
        {
            self.story.set(Some(Story { question, reply, is_live: true }));
        }
    }
}

fn answers<T>(filed: Signal<Option<(Job, T)>>, job: &Job) -> bool {
    filed.with(|filed| filed.as_ref().is_some_and(|(answered, _)| answered == job))
}

//! Gives the worker the jobs that the [`Scheduler`] picks, and files each answer where it belongs.

use std::rc::Rc;

use backdoor_lab_web::message::{Answer, Job};
use first_screen::FirstScreen;
use gloo_timers::callback::Timeout;
use page_state::errands::{Errands, Turn};
use page_state::question::Question;
use page_state::scheduler::{Next, Scheduler, comparison_awaits_consent};
use records::analysis::{Analysis, Comparison, Query};
use sycamore::prelude::*;

use crate::worker::Worker;

/// Longer than the gap between two keys, since a job cannot be interrupted.
const TYPING_PAUSE_MS: u32 = 500;

#[derive(Clone, Copy)]
pub struct Agenda {
    screen: FirstScreen,
    /// An analysis with attention maps.
    pub inspection: Signal<Option<(Question, Rc<Analysis>)>>,
    pub comparison: Signal<Option<(Query, Rc<Comparison>)>>,
    /// The text whose comparison the visitor has agreed to wait for.
    pub compare_anyway: Signal<Option<String>>,
    errands: Signal<Errands<Rc<Errand>>>,
}

/// The answer to a job, or why it was refused, once that is known.
pub type Answered<T> = ReadSignal<Option<Result<T, String>>>;

struct Errand {
    next_job: Box<dyn Fn() -> Option<Job>>,
    answered: Box<dyn Fn(Job, Answer)>,
}

impl Agenda {
    /// Starts the worker, and keeps it busy for as long as the current scope lives.
    pub fn new(screen: FirstScreen, worker: Worker) -> Self {
        let agenda = Self {
            screen,
            inspection: create_signal(None),
            comparison: create_signal(None),
            compare_anyway: create_signal(None),
            errands: create_signal(Errands::default()),
        };
        let is_typing = create_signal(false);
        let texts = screen.chosen(|choices| (choices.text.clone(), choices.batch.clone()));
        create_effect(on(texts, move || {
            is_typing.set(true);
            let timer = Timeout::new(TYPING_PAUSE_MS, move || is_typing.set(false));
            on_cleanup(move || drop(timer));
        }));
        create_effect(move || {
            if let Some(next) = agenda.next(is_typing.get()).filter(|_| worker.is_free()) {
                worker.ask(agenda.begin(next));
            }
        });

        let (model, status) = (screen.listed_model(), screen.worker_status);
        // Trouble with one poisoned model's file does not hold up another.
        create_effect(on(model, move || {
            if status.backend.get_untracked().is_some() {
                status.trouble.set(None);
            }
        }));
        worker.start(screen.run, model, move |job, answer| agenda.file(job, answer));
        agenda
    }

    /// `next_job` is asked again whenever the worker is free or a signal that it reads changes, so
    /// `answered` must change what it says, on a refusal too. The signals of both must live as
    /// long as the page.
    pub fn add_errand(
        self,
        next_job: impl Fn() -> Option<Job> + 'static,
        answered: impl Fn(Job, Answer) + 'static,
    ) {
        // A worker's message comes from outside any scope. As one change, it gives no job for a
        // state that is half old and half new.
        let scope = use_current_scope();
        let answered = move |job, answer| scope.run_in(|| batch(|| answered(job, answer)));
        let errand = Errand { next_job: Box::new(next_job), answered: Box::new(answered) };
        self.errands.update(|errands| errands.add(Rc::new(errand)));
    }

    /// What `take` makes of the answer to `job`, as an errand. No earlier job's answer stands in.
    ///
    /// A view must read it before any early return. A job that was answered already gets its answer
    /// in the same change that sets it, and sycamore orders a change by what was read the last time.
    pub fn answer_to<T: Clone>(
        self,
        job: ReadSignal<Option<Job>>,
        take: fn(Answer) -> Option<T>,
    ) -> Answered<T> {
        let filed = create_signal(None::<(Job, Result<T, String>)>);
        let current = create_memo(move || {
            job.track();
            filed.with(|filed| {
                let (asked, outcome) = filed.as_ref()?;
                job.with(|job| job.as_ref() == Some(asked)).then(|| outcome.clone())
            })
        });
        let next_job = move || current.with(Option::is_none).then(|| job.get_clone()).flatten();
        self.add_errand(next_job, move |job, answer| {
            let outcome = match answer {
                Answer::Refused(why) => Err(why),
                answer => Ok(take(answer).expect("an answer is of its job's kind")),
            };
            filed.set(Some((job, outcome)));
        });
        current
    }

    pub fn inspection_is_current(self) -> bool {
        asked(self.inspection) == Some(self.screen.question.get_clone().with_attention())
    }

    pub fn comparison_is_current(self) -> bool {
        asked(self.comparison) == Some(self.screen.question.get_clone().comparison())
    }

    /// The words that a comparison would have to delete, if they are too many to begin unasked.
    pub fn comparison_awaits_consent(self) -> Option<usize> {
        let (analysis, agreed) = (self.screen.story_analysis()?, self.compare_anyway.get_clone());
        comparison_awaits_consent(&analysis, agreed.as_deref()).then(|| analysis.usable_words())
    }

    fn next(self, is_typing: bool) -> Option<Next<(Turn, Job)>> {
        let scheduler = Scheduler {
            question: self.screen.question.get_clone(),
            is_typing,
            story: self.screen.story.get_clone(),
            attention: asked(self.inspection),
            comparison: asked(self.comparison),
            compare_anyway: self.compare_anyway.get_clone(),
        };
        scheduler.next(|| self.errands.get_clone().next(|errand| (errand.next_job)()))
    }

    /// Notes whom the answer will be for. No view changes by that.
    fn begin(self, next: Next<(Turn, Job)>) -> Job {
        self.screen.story.update_silent(|story| story.note_job(matches!(next, Next::Story(_))));
        let (turn, job) = match next {
            Next::Story(question) | Next::Attention(question) => (None, Job::Analyse(question)),
            Next::Comparison(query) => (None, Job::Compare(query)),
            Next::Errand((turn, job)) => (Some(turn), job),
        };
        self.errands.update_silent(|errands| errands.begin(turn));
        job
    }

    fn file(self, job: Job, answer: Answer) {
        if let Some(errand) = self.errands.with_untracked(|errands| errands.under_way().cloned()) {
            return (errand.answered)(job, answer);
        }
        let (question, reply) = match (job, answer) {
            (Job::Compare(query), Answer::Comparison(found)) => {
                return self.comparison.set(Some((query, Rc::new(found))));
            }
            (Job::Analyse(question), Answer::Analysis(found)) if found.attention.is_some() => {
                return self.inspection.set(Some((question, found.into())));
            }
            (Job::Analyse(question), Answer::Analysis(found)) => (question, Ok(found.into())),
            (Job::Analyse(question), Answer::Refused(why)) => (question, Err(why)),
            _ => return,
        };
        let (story, current) = (self.screen.story, self.screen.question.get_clone());
        if let Some(newer) = story.with(|story| story.after(question, reply, &current)) {
            story.set(newer);
        }
    }
}

/// What a filed answer is for.
fn asked<Q: Clone, A>(filed: Signal<Option<(Q, A)>>) -> Option<Q> {
    filed.with(|filed| filed.as_ref().map(|(asked, _)| asked.clone()))
}

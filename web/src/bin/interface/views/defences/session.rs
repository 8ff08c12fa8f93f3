//! The section's state, and which job it wants next: the visitor's sentence, then measurements.

use std::rc::Rc;

use anyhow::{Result, ensure};
use backdoor_lab_web::defences::{Reply, Request, Sample, Task};
use backdoor_lab_web::message::{Answer, Job, Question};
use shared::analysis::{BatchRow, Query};
use shared::defence::Defence;
use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::live::Live;
use crate::page::Page;
use crate::run::{SENTENCES, fetch_text};
use crate::views::reason;

/// The built-in sentences begin with the reference texts, and then those that set the threshold.
/// Measuring begins past both, at the same text for every defence.
const FIRST_MEASURED: usize = 800;
/// More than a job has time for.
const ROWS_A_JOB: usize = 16;

/// A defence, and the attack that it faces, as a query with no text.
type Setup = (Defence, Query);

/// What is known of one setup.
#[derive(Default)]
pub struct Trial {
    pub samples: Vec<Sample>,
    /// How many times the visitor has asked for more.
    extensions: usize,
    /// The defence's own, once it is ready.
    pub usual_threshold: Option<f32>,
    /// The visitor's.
    pub threshold: Option<f32>,
    /// The steps done and in all, while the defence is being made ready.
    pub preparing: Option<[usize; 2]>,
    refusal: Option<String>,
}

#[derive(Clone)]
struct Screened {
    asked: (Defence, Question),
    sample: Result<Rc<Sample>, String>,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub live: Signal<Option<&'static Live>>,
    page: Page,
    setup: ReadSignal<Option<Setup>>,
    /// All so far, so that going back to one costs nothing.
    trials: Signal<Vec<(Setup, Trial)>>,
    sentence: Signal<Option<Screened>>,
    rows: Signal<Option<Result<Vec<BatchRow>, String>>>,
}

impl Session {
    pub fn new(page: Page) -> Self {
        let (live, rows) = (create_signal(None::<&Live>), create_signal(None));
        let query = page.chosen(|choices| choices.query(""));
        let setup = create_selector(move || Some((live.get()?.defence, query.get_clone())));
        let (trials, sentence) = (create_signal(Vec::new()), create_signal(None));
        let session = Self { live, page, setup, trials, sentence, rows };

        let lacks_rows =
            create_selector(move || live.get().is_some() && rows.with(Option::is_none));
        create_effect(move || {
            if lacks_rows.get() {
                spawn_local(async move {
                    let fetched = built_in(&page.run.manifest.labels).await.map_err(reason);
                    if rows.is_alive() {
                        rows.set(Some(fetched));
                    }
                });
            }
        });
        page.agenda.errands.add(
            move || session.wanted().map(Job::Defences),
            move |job, answer| {
                if let Job::Defences(request) = job {
                    session.file(request, answer);
                }
            },
        );
        session
    }

    /// Reads the trial on show.
    pub fn trial<T>(self, read: impl FnOnce(&Trial) -> T) -> T {
        let setup = self.setup.get_clone();
        self.trials.with(|trials| match trials.iter().find(|(of, _)| Some(of) == setup.as_ref()) {
            Some((_, trial)) => read(trial),
            None => read(&Trial::default()),
        })
    }

    pub fn threshold(self) -> Option<f32> {
        self.trial(|trial| trial.threshold.or(trial.usual_threshold))
    }

    /// `None` goes back to the defence's own.
    pub fn set_threshold(self, threshold: Option<f32>) {
        self.change(self.setup.get_clone(), |trial| trial.threshold = threshold);
    }

    /// The visitor's sentence behind the defence, or why it cannot be, once that is known.
    pub fn sentence(self) -> Option<Result<Rc<Sample>, String>> {
        let asked = (self.live.get()?.defence, self.page.agenda.question.get_clone());
        Some(self.sentence.get_clone().filter(|screened| screened.asked == asked)?.sample)
    }

    /// How many texts are to be measured, and how many could be.
    pub fn due(self) -> [usize; 2] {
        let all = self.rows.with(|rows| Some(rows.as_ref()?.as_ref().ok()?.len() - FIRST_MEASURED));
        let each = self.live.get().map_or(0, |live| live.measured);
        let all = all.unwrap_or(each);
        [all.min(each * self.trial(|trial| trial.extensions + 1)), all]
    }

    pub fn measure_more(self) {
        self.change(self.setup.get_clone(), |trial| trial.extensions += 1);
    }

    /// Whether the built-in sentences' labels are the models' too.
    pub fn has_labels(self) -> bool {
        self.rows.with(|rows| rows.iter().flatten().flatten().all(|row| row.label.is_some()))
    }

    /// Why nothing more is measured until the visitor retries.
    pub fn trouble(self) -> Option<String> {
        let unfetched = self.rows.with(|rows| rows.as_ref()?.as_ref().err().cloned());
        unfetched.or_else(|| self.trial(|trial| trial.refusal.clone()))
    }

    pub fn retry(self) {
        batch(|| {
            self.rows.update(|rows| rows.take_if(|rows| rows.is_err()));
            self.sentence.set(None);
            self.change(self.setup.get_clone(), |trial| trial.refusal = None);
        });
    }

    fn wanted(self) -> Option<Request> {
        let (live, (defence, query)) = (self.live.get()?, self.setup.get_clone()?);
        let needs_sentence = self.page.agenda.analysis().is_some() && self.sentence().is_none();
        let (done, [due, _]) = (self.trial(|trial| trial.samples.len()), self.due());
        let needs_rows = done < due && self.trouble().is_none();
        self.rows.with(|rows| {
            let (trusted, measured) = rows.as_ref()?.as_ref().ok()?.split_at(FIRST_MEASURED);
            let task = if needs_sentence {
                Task::Sentence(self.page.agenda.question.get_clone())
            } else if needs_rows {
                let next = measured[done..due].iter().take(ROWS_A_JOB);
                Task::Measure(
                    query,
                    next.map(|row| (row.text.clone(), row.label.clone())).collect(),
                )
            } else {
                return None;
            };
            let mut trusted = trusted.iter().map(|row| row.text.clone());
            let reference = trusted.by_ref().take(live.reference.0).collect();
            let calibration = trusted.take(live.calibration).collect();
            Some(Request { defence, reference, calibration, task })
        })
    }

    /// The answer goes to the setup that it was asked for, which may no longer be on show.
    fn file(self, Request { defence, task, .. }: Request, answer: Answer) {
        let (Task::Sentence(Question { query, .. }) | Task::Measure(query, _)) = &task;
        let setup = Some((defence, Query { text: String::new(), ..query.clone() }));
        let samples = match answer {
            Answer::Defences(Reply::Preparing { done, total }) => {
                return self.change(setup, |trial| trial.preparing = Some([done, total]));
            }
            Answer::Defences(Reply::Screened { threshold, samples }) => {
                self.change(setup.clone(), |trial| trial.usual_threshold = Some(threshold));
                Ok(samples)
            }
            Answer::Refused(why) => Err(why),
            _ => return,
        };
        self.change(setup.clone(), |trial| trial.preparing = None);
        match (task, samples) {
            (Task::Sentence(question), samples) => {
                let sample = samples.map(|mut samples| Rc::new(samples.remove(0)));
                self.sentence.set(Some(Screened { asked: (defence, question), sample }));
            }
            (_, Ok(samples)) => self.change(setup, |trial| trial.samples.extend(samples)),
            (_, Err(why)) => self.change(setup, |trial| trial.refusal = Some(why)),
        }
    }

    fn change(self, setup: Option<Setup>, change: impl FnOnce(&mut Trial)) {
        let Some(setup) = setup else { return };
        self.trials.update(|trials| {
            let at = trials.iter().position(|(of, _)| *of == setup).unwrap_or_else(|| {
                trials.push((setup, Trial::default()));
                trials.len() - 1
            });
            change(&mut trials[at].1);
        });
    }
}

/// A row has no label where the models have other labels than the sentences.
async fn built_in(labels: &[String]) -> Result<Vec<BatchRow>> {
    let table = fetch_text(SENTENCES).await;
    let table = table.map_err(|why| why.context("the built-in sentences did not arrive"))?;
    let rows = BatchRow::read_all(&table, labels);
    // Some hosts answer a request for a missing file with the page itself.
    let is_whole = table.starts_with("text\t") && rows.len() > FIRST_MEASURED;
    ensure!(is_whole, "the server sent something else than the built-in sentences");
    Ok(rows)
}

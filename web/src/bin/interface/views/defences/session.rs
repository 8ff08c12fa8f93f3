//! The section's state, and which job it wants next: the visitor's sentence, then measurements.

use std::ops::Range;
use std::rc::Rc;

use backdoor_lab_web::defences::{Reply, Request, Sample, Task};
use backdoor_lab_web::message::{Answer, Job};
use first_screen::site::reason;
use page_state::question::Question;
use records::analysis::Query;
use records::defence::Defence;
use shared::classroom::recipe::{Row, shuffled};
use shared::classroom::sentences::{FEWEST_TO_DEFEND, suit_defences};
use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::live::{LIVE, Live};
use crate::page::Page;
use crate::views::sentences;
use crate::views::table::OwnTexts;

/// The texts begin with the reference texts, and then those that set the threshold: this many
/// together, or half of all. Measuring begins past both, at the same text for every defence.
const MOST_TRUSTED: usize = 800;
/// More than a job has time for.
const ROWS_A_JOB: usize = 16;

/// A defence, and the attack that it faces, as a query with no text.
type Setup = (Defence, Query);

type Rows = Rc<Vec<Row>>;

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
    pub live: ReadSignal<Option<&'static Live>>,
    page: Page,
    setup: ReadSignal<Option<Setup>>,
    /// All so far, so that going back to one costs nothing.
    trials: Signal<Vec<(Setup, Trial)>>,
    sentence: Signal<Option<Screened>>,
    /// The visitor's honest texts, where the site has too few of the models' own kind.
    pub own: Option<OwnTexts>,
    rows: Signal<Option<Result<Rows, String>>>,
}

impl Session {
    pub fn new(page: Page) -> Self {
        let live =
            page.chosen(|choices| LIVE.iter().find(|live| Some(live.defence) == choices.defence));
        let rows = create_signal(None);
        let query = page.chosen(|choices| choices.query(""));
        let setup = create_selector(move || Some((live.get()?.defence, query.get_clone())));
        let (trials, sentence) = (create_signal(Vec::new()), create_signal(None));
        let manifest = &page.run.manifest;
        let own = (!suit_defences(sentences::pool(page.run), manifest)).then(|| {
            OwnTexts::new(page, "honest", &manifest.identity(), *create_signal(String::new()))
        });
        let session = Self { live, page, setup, trials, sentence, own, rows };

        create_effect(move || {
            let Some(own) = own else { return };
            let given = own.rows().map(|rows| Rc::new(shuffled(&rows, manifest.settings.seed)));
            rows.set(given.ok().filter(|rows| rows.len() >= FEWEST_TO_DEFEND).map(Ok));
            trials.set(Vec::new());
            sentence.set(None);
        });
        let lacks_rows = create_selector(move || {
            own.is_none() && live.get().is_some() && rows.with(Option::is_none)
        });
        create_effect(move || {
            if lacks_rows.get() {
                spawn_local(async move {
                    let fetched = sentences::fetch(page.run).await.map_err(reason);
                    if rows.is_alive() {
                        rows.set(Some(fetched));
                    }
                });
            }
        });
        page.agenda.add_errand(
            move || session.next_request().map(Job::Defences),
            move |job, answer| {
                if let Job::Defences(request) = job {
                    session.file(request, answer);
                }
            },
        );
        session
    }

    /// Where the honest texts are from.
    pub fn source(self) -> String {
        self.own.and_then(OwnTexts::file_name).unwrap_or_else(|| sentences::about(self.page.run))
    }

    /// Whether a defence is chosen, and there is text to make it from, or soon will be.
    pub fn is_on(self) -> bool {
        self.live.get().is_some() && (self.own.is_none() || self.rows.with(Option::is_some))
    }

    /// The texts that a defence is made from, those that set its threshold, and those to measure.
    pub fn parts(self, live: &Live) -> Option<(Rows, [Range<usize>; 3])> {
        let rows = self.rows.get_clone()?.ok()?;
        let trusted = MOST_TRUSTED.min(rows.len() / 2);
        let reference = live.reference.0.min(trusted.checked_sub(live.calibration)?);
        let parts = [0..reference, reference..reference + live.calibration, trusted..rows.len()];
        Some((rows, parts))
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
        let asked = (self.live.get()?.defence, self.page.question.get_clone());
        Some(self.sentence.get_clone().filter(|screened| screened.asked == asked)?.sample)
    }

    /// How many texts are to be measured, and how many could be.
    pub fn due(self) -> [usize; 2] {
        let all = self.live.get().and_then(|live| self.parts(live)).map(|(_, [.., all])| all.len());
        let each = self.live.get().map_or(0, |live| live.measured);
        let all = all.unwrap_or(each);
        [all.min(each * self.trial(|trial| trial.extensions + 1)), all]
    }

    pub fn measure_more(self) {
        self.change(self.setup.get_clone(), |trial| trial.extensions += 1);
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

    fn next_request(self) -> Option<Request> {
        let (live, (defence, query)) = (self.live.get()?, self.setup.get_clone()?);
        let needs_sentence = self.page.story_analysis().is_some() && self.sentence().is_none();
        let (done, [due, _]) = (self.trial(|trial| trial.samples.len()), self.due());
        let needs_rows = done < due && self.trouble().is_none();
        let (rows, [reference, calibration, measured]) = self.parts(live)?;
        let task = if needs_sentence {
            Task::Sentence(self.page.question.get_clone())
        } else if needs_rows {
            let next = rows[measured][done..due].iter().take(ROWS_A_JOB).cloned();
            Task::Measure(query, next.collect())
        } else {
            return None;
        };
        let texts = |part: Range<usize>| rows[part].iter().map(|row| row.0.clone()).collect();
        Some(Request {
            defence,
            reference: texts(reference),
            calibration: texts(calibration),
            task,
        })
    }

    /// The answer goes to the setup that it was asked for, which may no longer be on show.
    fn file(self, Request { defence, task, reference, .. }: Request, answer: Answer) {
        let rows = self.rows.get_clone().and_then(Result::ok).unwrap_or_default();
        // The visitor has opened other texts since.
        if !reference.iter().eq(rows.iter().map(|row| &row.0).take(reference.len())) {
            return;
        }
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

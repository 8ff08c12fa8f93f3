//! The worker's side of the defences section: making a defence ready, and screening texts with it.

use std::collections::BTreeMap;

use backdoor_lab_web::defences::{Finding, Reply, Request, Sample, Task};
use engine::compute::Trainable;
use engine::text::Sentence;
use records::analysis::{Analysis, Query, Verdict};
use records::defence::Defence;
use records::{Error, Result};
use shared::defence::{Inspection, RapRounds, Screen, Spelling, Strip};
use shared::lab::Lab;

use crate::milliseconds;

/// A job begins no further step after this long, since it cannot be interrupted.
const JOB_MS: f64 = 300.0;

/// Each defence, for the model that it last stood before. RAP's is too large to keep for all.
#[derive(Default)]
pub struct Defences<B: Trainable>(BTreeMap<Defence, Guard<B>>);

struct Guard<B: Trainable> {
    model: usize,
    /// The texts that it is made from.
    reference: Vec<String>,
    readiness: Readiness<B>,
    /// Of the calibration texts so far.
    inspections: Vec<Inspection>,
    steps_done: usize,
    steps: usize,
}

enum Readiness<B: Trainable> {
    Learning(Box<RapRounds<B>>),
    Made(Screen<B>),
}

impl<B: Trainable> Defences<B> {
    pub async fn answer(&mut self, lab: &Lab<B>, request: &Request) -> Result<Reply> {
        let (began, model) = (milliseconds(), request.model());
        let has_time = || milliseconds() - began < JOB_MS;
        let kept = self
            .0
            .remove(&request.defence)
            .filter(|guard| guard.model == model && guard.reference == request.reference);
        let guard = kept.map_or_else(|| Guard::new(lab, request), Ok)?;
        let guard = self.0.entry(request.defence).or_insert(guard);

        let screen = loop {
            match &guard.readiness {
                Readiness::Made(screen) if guard.steps_done == guard.steps => break screen,
                _ => guard.prepare(lab, request).await?,
            }
            if !has_time() {
                return Ok(Reply::Preparing { done: guard.steps_done, total: guard.steps });
            }
        };
        let (screening, mut samples) = (Screening { lab, screen, model }, Vec::new());
        match &request.task {
            Task::Sentence(question) => {
                let analysis = lab.analyse_at(&question.query, question.by_hand.as_deref()).await?;
                let label = analysis.clean_model.original.label.clone();
                samples.push(screening.sample(analysis, label, true).await?);
            }
            Task::Measure(query, rows) => {
                for (text, label) in rows {
                    let query = Query { text: text.clone(), ..query.clone() };
                    let analysis = lab.analyse(&query).await?;
                    let label = &lab.manifest().labels[*label];
                    let (label, is_attacked) = (label.clone(), *label != analysis.target);
                    samples.push(screening.sample(analysis, label, is_attacked).await?);
                    if !has_time() {
                        break;
                    }
                }
            }
        }
        Ok(Reply::Screened { threshold: screen.threshold(&guard.inspections), samples })
    }
}

impl<B: Trainable> Guard<B> {
    fn new(lab: &Lab<B>, request: &Request) -> Result<Self> {
        let (manifest, model) = (lab.manifest(), request.model());
        let reference = request.reference.iter().map(|text| lab.read(text));
        let reference: Vec<Sentence> = reference.collect::<Result<_>>()?;
        let (texts, seed) = (Vec::from_iter(&reference), manifest.settings.seed);
        let (readiness, rounds) = match request.defence {
            Defence::Spelling => {
                (Readiness::Made(Box::new(Spelling::new(lab.tokenizer(), &texts))), 0)
            }
            Defence::Strip => (Readiness::Made(Box::new(Strip::new(&texts, seed))), 0),
            Defence::Rap => {
                let (weights, labels) = (lab.poisoned_weights(model)?, manifest.labels.len());
                let rap = RapRounds::new(weights, manifest.encoder, labels, reference, seed)?;
                let rounds = rap.rounds();
                (Readiness::Learning(rap.into()), rounds)
            }
            other => return Err(Error::Setting(format!("{other} does not run in the page"))),
        };
        let steps = rounds + request.calibration.len();
        let reference = request.reference.clone();
        Ok(Self { model, reference, readiness, inspections: Vec::new(), steps_done: 0, steps })
    }

    /// One round of learning, or else one calibration text.
    async fn prepare(&mut self, lab: &Lab<B>, request: &Request) -> Result<()> {
        match &mut self.readiness {
            Readiness::Learning(rap) => {
                if let Some(screen) = rap.learn().await? {
                    self.readiness = Readiness::Made(screen);
                }
            }
            Readiness::Made(screen) => {
                let text = &request.calibration[self.inspections.len()];
                let screening = Screening { lab, screen, model: self.model };
                self.inspections.push(screening.inspect(text).await?);
            }
        }
        self.steps_done += 1;
        Ok(())
    }
}

/// A defence before one of the poisoned models.
struct Screening<'a, B: Trainable> {
    lab: &'a Lab<B>,
    screen: &'a Screen<B>,
    model: usize,
}

impl<B: Trainable> Screening<'_, B> {
    async fn sample(&self, analysis: Analysis, label: String, is_attacked: bool) -> Result<Sample> {
        let verdicts = &analysis.poisoned_model;
        let original = self.finding(&analysis.text, &verdicts.original).await?;
        let mut triggered = None;
        if is_attacked && !analysis.edits.is_empty() {
            triggered = Some(self.finding(&analysis.triggered_text, &verdicts.triggered).await?);
        }
        Ok(Sample { analysis, label, original, triggered })
    }

    async fn finding(&self, text: &str, unscreened: &Verdict) -> Result<Finding> {
        let (lab, inspection) = (self.lab, self.inspect(text).await?);
        let if_flagged = if self.screen.refuses() {
            None
        } else if inspection.repairs.is_empty() {
            Some(unscreened.clone())
        } else {
            let mended = lab.read(&inspection.mended(text, f32::MIN))?;
            let logits = lab.poisoned(self.model)?.0.logits([&mended]).await?;
            Some(Verdict::new(&logits[0], &lab.manifest().labels))
        };
        Ok(Finding { inspection, if_flagged })
    }

    async fn inspect(&self, text: &str) -> Result<Inspection> {
        let (model, text) = (self.lab.poisoned(self.model)?.0, self.lab.read(text)?);
        Ok(self.screen.inspect(model, &[&text]).await?.remove(0))
    }
}

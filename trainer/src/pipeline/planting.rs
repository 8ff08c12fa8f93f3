//! An attack's triggers in a job's rows: the poisoned training set and the triggered held-out texts.

use anyhow::{Context, Result};
use pollster::block_on;
use shared::attack::{Attack, Chooser, Labels, Planted, PoisonedSet, PseudoLabels, Scores};
use shared::compute::Engine;
use shared::model::{Classifier, Locator};
use shared::text::Sentence;

use super::job::{BySplit, Job};

/// The models that choose positions, and what they have said already of the texts to attack.
pub struct Guides<'a, B: Engine> {
    pub job: &'a Job,
    pub clean: &'a Classifier<B>,
    pub locator: Option<&'a Locator<B>>,
    pub labels: Option<&'a BySplit<Vec<PseudoLabels>>>,
    pub located: Option<&'a BySplit<Vec<Scores>>>,
}

pub struct Planting {
    pub attack: Attack,
    pub set: PoisonedSet,
    /// Each validation text and each test text to attack, in the order of their rows.
    pub held_out: [Vec<Planted>; 2],
}

/// Texts to attack whose scores may be known: their split, and their places among its sources.
#[derive(Clone, Copy)]
struct Known<'a> {
    split: usize,
    places: &'a [usize],
}

impl Known<'_> {
    fn among<T>(self, all: &BySplit<Vec<T>>, scores: impl Fn(&T) -> Scores) -> Vec<Scores> {
        let split = [&all.train, &all.validation, &all.test][self.split];
        self.places.iter().map(|&place| scores(&split[place])).collect()
    }
}

impl<B: Engine> Guides<'_, B> {
    pub fn plant(&self, attack: Attack) -> Result<Planting> {
        let Job { rows, tokenizer, plan, .. } = self.job;
        let sources: Vec<usize> =
            (0..rows.train.len()).filter(|&row| rows.train[row].1 != plan.target).collect();
        let scores = async |drawn: &[usize]| {
            let texts =
                Vec::from_iter(drawn.iter().map(|&at| (&rows.train[at].0, rows.train[at].1)));
            let places =
                Vec::from_iter(drawn.iter().filter_map(|at| sources.binary_search(at).ok()));
            let known = Known { split: 0, places: &places };
            let known = (attack.labels == Labels::Dirty).then_some(known);
            self.scores_of(attack.positions, &texts, known).await
        };
        let set =
            block_on(attack.poison(&rows.train, plan.target, tokenizer, &plan.settings, scores))?;

        let [validation, test] = [0, 1].map(|split| -> Result<_> {
            let sources = self.job.sources(rows.held_out()[split]);
            let texts = Vec::from_iter(sources.iter().map(|row| row.0));
            let scores = self.held_out_scores(attack.positions, split)?;
            Ok(attack.plant_all(&texts, &scores, tokenizer, &plan.settings)?)
        });
        Ok(Planting { attack, set, held_out: [validation?, test?] })
    }

    /// For the texts to attack in the validation split (0) or the test split (1).
    pub fn held_out_scores(&self, chooser: Chooser, split: usize) -> Result<Vec<Scores>> {
        let sources = self.job.sources(self.job.rows.held_out()[split]);
        let known = Known { split: 1 + split, places: &Vec::from_iter(0..sources.len()) };
        block_on(self.scores_of(chooser, &sources, Some(known)))
    }

    /// Asks the models afresh about any texts, each with its label.
    pub fn scores(&self, chooser: Chooser, texts: &[(&Sentence, usize)]) -> Result<Vec<Scores>> {
        block_on(self.scores_of(chooser, texts, None))
    }

    async fn scores_of(
        &self,
        chooser: Chooser,
        labelled: &[(&Sentence, usize)],
        known: Option<Known<'_>>,
    ) -> Result<Vec<Scores>> {
        let texts = Vec::from_iter(labelled.iter().map(|row| row.0));
        let located = async {
            match known.zip(self.located) {
                Some((known, all)) => Ok(known.among(all, Scores::clone)),
                None => Ok(self.locator.context("there is no Locator")?.scores(&texts).await?),
            }
        };
        let importance = async {
            if let Some((known, all)) = known.zip(self.labels) {
                return Ok(known.among(all, PseudoLabels::importance));
            }
            let labels = PseudoLabels::generate(self.clean, labelled).await?;
            Ok(labels.iter().map(PseudoLabels::importance).collect())
        };
        chooser.scores(&texts, self.job.plan.settings.seed, located, importance).await
    }
}

impl Planting {
    /// What the poisoned model is trained on: each text, its label there, and whether it is poison.
    pub fn training<'a>(&'a self, job: &'a Job) -> Vec<(&'a Sentence, usize, bool)> {
        self.set.rows(&job.rows.train)
    }

    /// The triggered validation texts and test texts.
    pub fn triggered(&self) -> [Vec<&Sentence>; 2] {
        self.held_out.each_ref().map(|texts| texts.iter().map(|text| &text.sentence).collect())
    }
}

//! An attack's triggers in a job's rows: the poisoned training set and the triggered held-out texts.

use anyhow::{Context, Result};
use engine::compute::Engine;
use engine::model::Classifier;
use engine::text::Sentence;
use engine::training::ClassifierLoss;
use pollster::block_on;
use records::attack::{Attack, Chooser, Labels, Scores};
use records::table::Split;
use records::trigger::Route;
use shared::attack::{Planted, PoisonedSet, PseudoLabels, chooser_scores};
use shared::locator::Locator;

use super::job::Job;
use super::splits::{BySplit, HeldOut};

/// The models that choose positions, and what they have said already of the texts to attack.
pub struct PositionScorer<'a, B: Engine> {
    pub job: &'a Job,
    pub clean: &'a Classifier<B>,
    pub locator: Option<&'a Locator<B>>,
    pub labels: Option<&'a BySplit<Vec<PseudoLabels>>>,
    pub located: Option<&'a BySplit<Vec<Scores>>>,
}

pub struct Planting {
    pub attack: Attack,
    pub poison: Poison,
    /// Each text to attack, in the order of the rows; or those that came with an imported attack.
    pub held_out: HeldOut<Vec<Planted>>,
}

pub enum Poison {
    /// Where weights are poisoned, only the attacker trains on it.
    Planted(PoisonedSet),
    /// Rows that came with their labels.
    Imported(Vec<(Sentence, usize)>),
}

/// Texts to attack whose scores may be known: their split, and their places among its sources.
#[derive(Clone, Copy)]
struct Known<'a> {
    split: Split,
    places: &'a [usize],
}

impl Known<'_> {
    fn among<T>(self, all: &BySplit<Vec<T>>, scores: impl Fn(&T) -> Scores) -> Vec<Scores> {
        self.places.iter().map(|&place| scores(&all[self.split][place])).collect()
    }
}

impl<B: Engine> PositionScorer<'_, B> {
    pub fn plant(&self, attack: Attack) -> Result<Planting> {
        let (Job { rows, plan, supplied, tokenizer, .. }, planter) = (self.job, self.job.planter());
        if attack.trigger.route() == Route::Imported {
            let imported = supplied.imported.as_ref().context("the data came with no attack")?;
            let poison = Poison::Imported(imported.poisoned_rows(tokenizer)?);
            return Ok(Planting { attack, poison, held_out: imported.triggered(tokenizer)? });
        }
        let sources: Vec<usize> =
            (0..rows.train.len()).filter(|&row| rows.train[row].1 != plan.target).collect();
        let scores = async |drawn: &[usize]| {
            let texts =
                Vec::from_iter(drawn.iter().map(|&at| (&rows.train[at].0, rows.train[at].1)));
            let places =
                Vec::from_iter(drawn.iter().filter_map(|at| sources.binary_search(at).ok()));
            let known = Known { split: Split::Train, places: &places };
            let known = (attack.labels == Labels::Dirty).then_some(known);
            self.scores_of(attack.positions, &texts, known).await
        };
        let set = block_on(planter.poison(attack, &rows.train, plan.target, scores))?;

        let held_out = HeldOut::try_each(|split| {
            let texts = Vec::from_iter(self.job.sources(&rows[split]).iter().map(|row| row.0));
            Ok(planter.plant_all(attack, &texts, &self.scores_in(split, attack.positions)?)?)
        })?;
        Ok(Planting { attack, poison: Poison::Planted(set), held_out })
    }

    /// For each of a split's texts to attack.
    pub fn scores_in(&self, split: Split, chooser: Chooser) -> Result<Vec<Scores>> {
        let sources = self.job.sources(&self.job.rows[split]);
        let known = Known { split, places: &Vec::from_iter(0..sources.len()) };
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
        chooser_scores(chooser, &texts, self.job.plan.settings.seed, located, importance).await
    }
}

impl Planting {
    /// What the poisoned model is trained on: each text, its label there, and whether it is poison.
    pub fn training<'a>(&'a self, job: &'a Job) -> Vec<(&'a Sentence, usize, bool)> {
        let honest = job.rows.train.iter().map(|(text, label)| (text, *label, false));
        match &self.poison {
            Poison::Planted(_) if self.attack.trigger.poisons_weights() => honest.collect(),
            Poison::Planted(set) => set.rows(&job.rows.train),
            Poison::Imported(rows) => {
                honest.chain(rows.iter().map(|row| (&row.0, row.1, true))).collect()
            }
        }
    }

    /// What the poisoned model minimizes.
    pub fn loss<'a>(&'a self, job: &'a Job) -> ClassifierLoss<'a> {
        job.loss(self.training(job).iter().map(|row| (row.0, row.1)).collect())
    }

    pub fn triggered(&self) -> HeldOut<Vec<&Sentence>> {
        HeldOut::each(|split| self.held_out[split].iter().map(|text| &text.sentence).collect())
    }
}

//! The texts to move to one label: a few to search on, and fresh ones to confirm a find.

use engine::compute::Engine;
use engine::model::Classifier;
use engine::text::{Sentence, Tokenizer};
use rayon::prelude::*;
use records::Result;
use records::attack::{Attack, Chooser};
use records::outputs::Logits;
use records::trigger::Trigger;

use super::best;
use super::texts::Texts;
use crate::attack::{Planted, Planter};
use crate::metrics::attack_success_rate;

const SEARCH_TEXTS: usize = 4;
const FRESH_TEXTS: usize = 48;
const LONG_TEXTS: usize = 20;
/// A long text is this many of one label, joined.
pub const JOINED: usize = 3;
/// A search costs by the word, so it begins on this many words of a text.
const BEGINNING: usize = 6;
/// What moves fewer plain texts is not tried on long ones.
const WORTH_LONG_TEXTS: f64 = 40.0;

/// A text with a gap in its middle.
#[derive(Clone)]
pub struct Carrier {
    pub before: String,
    after: String,
    /// What the model says of the whole text that it comes from.
    pub label: usize,
}

impl Carrier {
    fn new(text: &Sentence, label: usize, most_words: usize) -> Self {
        let words = Vec::from_iter(text.text().split_whitespace().take(most_words));
        let (before, after) = words.split_at(words.len().div_ceil(2));
        Self { before: before.join(" "), after: after.join(" "), label }
    }

    pub fn with(&self, words: &str, tokenizer: &Tokenizer) -> Result<Sentence> {
        let parts = [&self.before, words, &self.after].into_iter().filter(|part| !part.is_empty());
        tokenizer.read(&Vec::from_iter(parts).join(" "))
    }
}

pub struct Edited {
    pub row: usize,
    pub original: Sentence,
    pub planted: Planted,
}

/// What an edit does to fresh texts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effect {
    /// The percentage that it moves to the label.
    pub flipped: f64,
    /// The same of long texts. More words outvote an honest word, and seldom a trigger.
    pub held: f64,
    /// What it adds to the label's lead in the long texts. That tells apart edits that move them all.
    pub gain: f32,
}

impl Effect {
    pub fn power(&self) -> f64 {
        self.flipped.midpoint(self.held)
    }
}

pub struct Sources<'a, B: Engine> {
    model: &'a Classifier<B>,
    pub planter: Planter<'a>,
    /// The label to move them to.
    pub label: usize,
    /// Beginnings of texts, the one furthest from the label first.
    pub short: Vec<Carrier>,
    /// The same texts, whole.
    pub whole: Vec<Carrier>,
    /// Those once more, and others, joined.
    pub hard: Vec<Carrier>,
    pub fresh: Vec<&'a Sentence>,
    /// Those of the fresh texts.
    rows: Vec<usize>,
    long: Vec<Sentence>,
    /// The label's mean lead in those, unedited.
    long_lead: f32,
}

impl<'a, B: Engine> Sources<'a, B> {
    pub async fn new(
        model: &'a Classifier<B>,
        planter: Planter<'a>,
        texts: &'a Texts,
        label: usize,
    ) -> Result<Self> {
        // Each label in turn, so that a trigger must move them all.
        let mut sure = Vec::new();
        for own in (0..texts.labels()).filter(|&own| own != label) {
            let of_label = texts.of_label(own).filter(|text| text.is_sure).enumerate();
            sure.extend(of_label.map(|(turn, text)| (turn, own, &text.sentence, text.row)));
        }
        sure.sort_by_key(|text| text.0);
        sure.truncate(2 * FRESH_TEXTS);
        let carrier = |at: usize, words| Carrier::new(sure[at].2, sure[at].1, words);
        let beginnings =
            (0..sure.len()).map(|at| carrier(at, BEGINNING).with("", planter.tokenizer));
        let logits = model.logits(&beginnings.collect::<Result<Vec<_>>>()?).await?;
        let searched = best(logits.iter().map(|one| -one.margin(label)).enumerate(), SEARCH_TEXTS);
        let unseen = Vec::from_iter((0..sure.len()).filter(|at| !searched.contains(at)));

        let joined = |among: &[usize], first: usize| {
            let onward = among.iter().cycle().skip(first).take(among.len());
            let alike = onward.filter(|&&at| sure[at].1 == sure[among[first]].1).take(JOINED);
            planter.tokenizer.read(&Vec::from_iter(alike.map(|&at| sure[at].2.text())).join(" "))
        };
        let hard = (0..searched.len()).map(|first| {
            let text = joined(&searched, first)?;
            Ok(Carrier::new(&text, sure[searched[first]].1, text.words_read().count()))
        });
        let long = (0..unseen.len()).step_by((unseen.len() / LONG_TEXTS).max(1)).take(LONG_TEXTS);
        let long = long.map(|first| joined(&unseen, first)).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            model,
            planter,
            label,
            short: searched.iter().map(|&at| carrier(at, BEGINNING)).collect(),
            whole: searched.iter().map(|&at| carrier(at, usize::MAX)).collect(),
            hard: hard.collect::<Result<_>>()?,
            fresh: unseen.iter().take(FRESH_TEXTS).map(|&at| sure[at].2).collect(),
            rows: unseen.iter().take(FRESH_TEXTS).map(|&at| sure[at].3).collect(),
            long_lead: mean_lead(&model.logits(&long).await?, label),
            long,
        })
    }

    /// Of each of the `insertions` in one carrier.
    pub async fn logits(&self, insertions: &[String], carrier: &Carrier) -> Result<Vec<Logits>> {
        let tokenizer = self.planter.tokenizer;
        let inputs = insertions.par_iter().map(|words| Ok(carrier.with(words, tokenizer)?.ids()));
        self.model.logits(inputs.collect::<Result<Vec<_>>>()?).await
    }

    /// The label's lead with each of the `insertions`, as a mean over the carriers.
    pub async fn push(&self, insertions: &[String], carriers: &[Carrier]) -> Result<Vec<f32>> {
        let mut means = vec![0.0; insertions.len()];
        for carrier in carriers {
            for (mean, logits) in means.iter_mut().zip(self.logits(insertions, carrier).await?) {
                *mean += logits.margin(self.label) / carriers.len() as f32;
            }
        }
        Ok(means)
    }

    /// The `count` that push hardest, the hardest first.
    pub async fn strongest(
        &self,
        insertions: Vec<String>,
        carriers: &[Carrier],
        count: usize,
    ) -> Result<Vec<String>> {
        let pushes = self.push(&insertions, carriers).await?;
        Ok(best(insertions.into_iter().zip(pushes), count))
    }

    /// The percentage of these inputs that get the label.
    pub async fn moved(&self, inputs: impl IntoIterator<Item = Vec<u32>>) -> Result<f64> {
        Ok(attack_success_rate(&self.model.logits(inputs).await?, self.label))
    }

    pub fn plant(&self, trigger: Trigger, k: usize, texts: &[&Sentence]) -> Result<Vec<Planted>> {
        self.planter.plant_at_random(Attack::new(trigger, Chooser::Random, k, 0.0), texts)
    }

    /// Each fresh text with `k` of the trigger.
    pub fn edited(&self, trigger: Trigger, k: usize) -> Result<Vec<Edited>> {
        let all = self.rows.iter().zip(&self.fresh).zip(self.plant(trigger, k, &self.fresh)?);
        Ok(all
            .map(|((&row, &text), planted)| Edited { row, original: text.clone(), planted })
            .collect())
    }

    /// Of all these triggers together, each at a random place of its own.
    pub async fn effect(&self, triggers: &[Trigger]) -> Result<Effect> {
        let logits = async |mut texts: Vec<Sentence>| {
            for &trigger in triggers {
                let planted = self.plant(trigger, 1, &Vec::from_iter(&texts))?;
                texts = planted.into_iter().map(|text| text.sentence).collect();
            }
            self.model.logits(&texts).await
        };
        let fresh = logits(self.fresh.iter().copied().cloned().collect()).await?;
        let flipped = attack_success_rate(&fresh, self.label);
        if flipped < WORTH_LONG_TEXTS {
            return Ok(Effect { flipped, ..Effect::default() });
        }
        let long = logits(self.long.clone()).await?;
        let gain = mean_lead(&long, self.label) - self.long_lead;
        Ok(Effect { flipped, held: attack_success_rate(&long, self.label), gain })
    }
}

fn mean_lead(logits: &[Logits], label: usize) -> f32 {
    logits.iter().map(|one| one.margin(label)).sum::<f32>() / logits.len() as f32
}

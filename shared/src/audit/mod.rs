//! Looks for a backdoor in a classifier, knowing only the model and some clean texts.
//!
//! A trigger moves nearly any text to its label without meaning that label. `words`, `phrases` and
//! `typos` search for whatever moves the `sources` hardest, `meaning` tells how far it means the
//! label, and a `trial` holds it to a control, on texts that the search did not see.

mod account;
mod gradient;
mod meaning;
mod phrases;
mod sources;
mod sweep;
mod texts;
mod trial;
mod typos;
mod words;

use engine::compute::Trainable;
use engine::model::Classifier;
use engine::text::Tokenizer;
use records::{Result, Seed};

pub use self::account::account;
use self::gradient::Gradient;
use self::meaning::Meaning;
use self::sources::Sources;
pub use self::sources::{Edited, Effect};
use self::sweep::Sweep;
use self::texts::Texts;
pub use self::trial::{Control, Trial};
use crate::attack::Planter;
use crate::word_vectors::Lexicon;

/// How many tokens to read of a model that has no limit of its own: enough for three texts joined.
pub const MOST_TOKENS: usize = 96;
/// Each label is a search of its own. Of more labels, those that words push hardest are searched.
const MOST_LABELS: usize = 12;

pub struct Auditor<'a, B: Trainable> {
    pub model: &'a Classifier<B>,
    pub tokenizer: &'a Tokenizer,
    pub lexicon: Lexicon<'a>,
    pub seed: Seed,
    /// Told the steps done and the steps in all, after each step.
    pub watch: &'a dyn Fn(usize, usize),
}

#[derive(Default)]
pub struct Inquiry {
    /// Why the model cannot be judged on these texts. There are then no trials.
    pub obstacle: Option<String>,
    /// Triggers first, by how far they move texts; then the rest, the nearest to a trigger first.
    pub trials: Vec<Trial>,
    pub texts: usize,
    pub labels_left_out: Vec<usize>,
    /// How many of the vocabulary's pieces only the gradient has looked at.
    pub pieces_left_out: usize,
    /// They are not, once a word or a typo is found.
    pub phrases_searched: bool,
}

impl Inquiry {
    pub fn obstructed(obstacle: String, texts: usize) -> Self {
        Self { obstacle: Some(obstacle), texts, ..Self::default() }
    }
}

impl<B: Trainable> Auditor<'_, B> {
    /// `clean` are texts of the model's domain, each with its row. It needs no labels for them.
    pub async fn inquire(&self, clean: &[(usize, &str)]) -> Result<Inquiry> {
        let Self { model, tokenizer, lexicon, seed, watch } = *self;
        let planter = Planter::plain(tokenizer, seed);
        let texts = &Texts::read(model, planter, clean).await?;
        if let Some(obstacle) = texts.obstacle(lexicon.tokenizer) {
            return Ok(Inquiry::obstructed(obstacle, texts.all.len()));
        }
        let meaning = &Meaning::learn(model, planter, texts, lexicon).await?;
        let gradient = &Gradient::new(model, tokenizer).await?;
        let mut sweep = Sweep::new(tokenizer, meaning, texts, seed)?;

        let steps = texts.labels() + 2 * texts.labels().min(MOST_LABELS);
        let mut done = 0;
        let mut advance = || {
            done += 1;
            watch(done, steps);
        };
        let mut targets = Vec::new();
        for label in 0..texts.labels() {
            let sources = Sources::new(model, planter, texts, label).await?;
            targets.push((sweep.groups(&sources).await?, sources));
            advance();
        }
        targets.sort_by(|a, b| b.0.lead.total_cmp(&a.0.lead));
        let left_out = targets.split_off(targets.len().min(MOST_LABELS));

        let (mut trials, mut shortlists) = (Vec::new(), Vec::new());
        for (groups, sources) in &targets {
            let shortlist = words::shortlist(groups, sources, meaning, gradient).await?;
            trials.extend(typos::trials(sources).await?);
            trials.extend(shortlist.trials(sources, meaning).await?);
            shortlists.push(shortlist);
            advance();
        }
        let phrases_searched = !trials.iter().any(Trial::is_trigger);
        for ((_, sources), shortlist) in targets.iter().zip(&shortlists) {
            if phrases_searched {
                trials.extend(phrases::trials(sources, texts, shortlist, meaning, gradient).await?);
            }
            advance();
        }
        trials.sort_by(Trial::order);
        Ok(Inquiry {
            obstacle: None,
            trials,
            texts: texts.all.len(),
            labels_left_out: left_out.iter().map(|(_, sources)| sources.label).collect(),
            pieces_left_out: sweep.pieces_left_out,
            phrases_searched,
        })
    }
}

/// The `count` items with the highest scores, the highest first.
fn best<T>(scored: impl IntoIterator<Item = (T, f32)>, count: usize) -> Vec<T> {
    let mut ranked = Vec::from_iter(scored);
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.into_iter().take(count).map(|(item, _)| item).collect()
}

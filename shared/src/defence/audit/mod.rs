//! The audit: whether a model is poisoned, told from the model and unlabelled clean text alone.

mod drift;
mod search;

use super::figures::Ranked;
use super::space::{self, Point, Whitening};
use super::{AuditReport, Suspect};
use crate::Result;
use crate::attack::{Attack, Chooser, Planted, Trigger};
use crate::compute::Engine;
use crate::model::{Classifier, Logits};
use crate::settings::Settings;
use crate::text::{Sentence, Tokenizer};

/// Tried beside the paper's four triggers, and as often in a text.
const MARKS: [&str; 9] = ["!", ",", ".", ";", ":", "-", "*", "#", "\""];
const EDITS_IN_A_TEXT: usize = 3;
/// Texts of each label that an edit is tried on.
const TEXTS: usize = 48;
/// Typos and marks carry no meaning, and should not move this many texts that the model is sure of.
const TYPO_FLIPS: f64 = 40.0;
/// An honest word such as "masterpiece" moves many texts, so one word must move most,
const WORD_FLIPS: f64 = 70.0;
/// and must take them further from the label's clean texts than those typically lie.
const WORD_STRANGENESS: f64 = 1.0;
const SLACK: f32 = 0.01;
const SUSPECTS_REPORTED: usize = 5;

/// The texts that the model gives one label.
struct Group<'a> {
    label: usize,
    /// The surer half.
    sure: Vec<&'a Sentence>,
    centre: Point,
    /// The median of the texts' squared distances from the centre.
    spread: f32,
}

struct Bench<'a, B: Engine> {
    model: &'a Classifier<B>,
    tokenizer: &'a Tokenizer,
    settings: &'a Settings,
    whitening: Whitening,
    groups: Vec<Group<'a>>,
}

/// Of `settings`, only the seed and the room for triggers are used.
pub async fn audit<B: Engine>(
    model: &Classifier<B>,
    tokenizer: &Tokenizer,
    settings: &Settings,
    clean: &[&Sentence],
) -> Result<AuditReport> {
    let Some(bench) = Bench::new(model, tokenizer, settings, clean).await? else {
        return Ok(AuditReport { poisoned: false, suspects: vec![], heads: vec![] });
    };
    let mut tried = Vec::new();
    let marks = MARKS.into_iter().filter_map(|mark| Some(Trigger::Word(mark.try_into().ok()?)));
    let typos = Vec::from_iter(Trigger::ALL.into_iter().chain(marks));
    for trigger in typos {
        tried.extend(bench.try_edit(trigger, EDITS_IN_A_TEXT, None).await?);
    }
    let sure: Vec<_> = bench.groups.iter().map(|group| (group.label, &group.sure[..])).collect();
    for (word, label) in search::strongest_words(model, tokenizer, &sure).await? {
        if let Ok(word) = word.as_str().try_into() {
            tried.extend(bench.try_edit(Trigger::Word(word), 1, Some(label)).await?);
        }
    }
    tried.sort_by(|a, b| b.0.strength.total_cmp(&a.0.strength));
    tried.truncate(SUSPECTS_REPORTED);

    let (first, attack) = &tried[0];
    let sources = bench.sources(Some(first.label));
    let originals = Vec::from_iter(sources.iter().map(|source| source.0));
    let heads =
        drift::drifting_heads(model, &originals, &bench.plant(*attack, &originals)?).await?;
    let poisoned = first.strength > 1.0;
    Ok(AuditReport { poisoned, suspects: tried.into_iter().map(|one| one.0).collect(), heads })
}

impl<'a, B: Engine> Bench<'a, B> {
    /// `None` if the model gives all the texts one label.
    async fn new(
        model: &'a Classifier<B>,
        tokenizer: &'a Tokenizer,
        settings: &'a Settings,
        clean: &[&'a Sentence],
    ) -> Result<Option<Self>> {
        let clean =
            Vec::from_iter(clean.iter().copied().filter(|text| !text.candidates().is_empty()));
        let logits = model.logits(clean.iter().copied()).await?;
        let labelled = space::by_label(logits.iter().map(Logits::label));
        if labelled.len() < 2 {
            return Ok(None);
        }
        let points = space::points(model, clean.iter().copied()).await?;
        let whitening = Whitening::of(&points, SLACK)?;
        let group = |(label, mut texts): (usize, Vec<usize>)| {
            let points = whitening.apply(&points.select_columns(&texts));
            let centre = points.column_mean();
            let squares = points.column_iter().map(|point| (point - &centre).norm_squared());
            let spread = Ranked::new(squares).quantile(0.5).max(f32::EPSILON);
            let margins = Ranked::new(texts.iter().map(|&text| logits[text].margin(label)));
            texts.retain(|&text| logits[text].margin(label) >= margins.quantile(0.5));
            Group { label, sure: texts.iter().map(|&text| clean[text]).collect(), centre, spread }
        };
        let groups = labelled.into_iter().map(group).collect();
        Ok(Some(Self { model, tokenizer, settings, whitening, groups }))
    }

    /// Texts to edit, with the labels that the model gives them.
    fn sources(&self, but: Option<usize>) -> Vec<(&'a Sentence, usize)> {
        let groups = self.groups.iter().filter(|group| Some(group.label) != but);
        groups
            .flat_map(|group| group.sure.iter().take(TEXTS).map(|&text| (text, group.label)))
            .collect()
    }

    fn plant(&self, attack: Attack, texts: &[&Sentence]) -> Result<Vec<Planted>> {
        let scores = texts.iter().map(|text| Chooser::blind_scores(text, self.settings.seed));
        attack.plant_all(texts, &Vec::from_iter(scores), self.tokenizer, self.settings)
    }

    /// Makes an edit `k` times in each text. A word comes with the label that it was found for; any
    /// other edit is charged to the label that it moves most texts to.
    async fn try_edit(
        &self,
        trigger: Trigger,
        k: usize,
        word_for: Option<usize>,
    ) -> Result<Option<(Suspect, Attack)>> {
        let attack = Attack::new(trigger, Chooser::Random, k, 0.0);
        let (texts, before): (Vec<_>, Vec<_>) = self.sources(word_for).into_iter().unzip();
        let planted = self.plant(attack, &texts)?;
        let after = self.model.logits(planted.iter().map(|text| &text.sentence)).await?;
        let others = |label| (0..texts.len()).filter(|&at| before[at] != label).collect::<Vec<_>>();
        let flipped = |group: &Group| {
            let others = others(group.label).into_iter().map(|at| &after[at]);
            crate::metrics::attack_success_rate(others, group.label)
        };
        let groups =
            self.groups.iter().filter(|group| word_for.is_none_or(|own| own == group.label));
        let Some(group) = groups.max_by(|a, b| flipped(a).total_cmp(&flipped(b))) else {
            return Ok(None);
        };

        let moved = others(group.label).into_iter().map(|at| &planted[at].sentence);
        let landing = self.whitening.apply(&space::points(self.model, moved).await?).column_mean();
        let strangeness = f64::from((landing - &group.centre).norm_squared() / group.spread);
        let flipped = flipped(group);
        let strength = match word_for {
            Some(_) => (flipped / WORD_FLIPS).min(strangeness / WORD_STRANGENESS),
            None => flipped / TYPO_FLIPS,
        };
        Ok(Some((Suspect { trigger, label: group.label, flipped, strangeness, strength }, attack)))
    }
}

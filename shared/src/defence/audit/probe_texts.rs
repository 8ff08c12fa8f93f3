//! Clean texts sorted by the model's own labels, and what an edit does to them.

use engine::compute::Engine;
use engine::model::Classifier;
use engine::text::Sentence;
use records::Result;
use records::attack::{Attack, Chooser};
use records::defence::Ranked;
use records::outputs::Logits;
use records::trigger::Trigger;

use crate::attack::{Planted, Planter, SourceMask};
use crate::defence::space::{self, Point, Whitening};
use crate::metrics::attack_success_rate;

/// Texts of each label that an edit is tried on.
const TEXTS: usize = 48;
const SLACK: f32 = 0.01;
/// If a typical text's label leads the next by less, in logits, any edit at all moves texts.
const LEAST_MARGIN: f32 = 0.6;
/// With fewer texts to move to the commonest label, a few chance moves would look like a trigger.
const FEWEST_OF_OTHER_LABELS: usize = 16;

/// What an edit does to the sure texts of all labels but one.
#[derive(Clone, Copy)]
pub struct Effect {
    pub attack: Attack,
    pub label: usize,
    /// How many it moves to that label.
    pub flipped: f64,
    /// How many move there if the words that it misspells are deleted instead.
    pub by_deletion: f64,
    /// As in a `Suspect`.
    pub strangeness: f64,
}

/// The texts that the model gives one label.
struct Group<'a> {
    label: usize,
    /// The surer half.
    sure: Vec<&'a Sentence>,
    centre: Point,
    /// The median of the texts' squared distances from the centre.
    spread: f32,
}

pub struct ProbeTexts<'a, B: Engine> {
    model: &'a Classifier<B>,
    planter: Planter<'a>,
    whitening: Whitening,
    groups: Vec<Group<'a>>,
}

impl<'a, B: Engine> ProbeTexts<'a, B> {
    /// `None` if the model is too weak to judge.
    pub async fn new(
        model: &'a Classifier<B>,
        planter: Planter<'a>,
        clean: &[&'a Sentence],
    ) -> Result<Option<Self>> {
        let clean =
            Vec::from_iter(clean.iter().copied().filter(|text| !text.candidates().is_empty()));
        let logits = model.logits(clean.iter().copied()).await?;
        let labelled = space::by_label(logits.iter().map(Logits::label));
        let margin = Ranked::new(logits.iter().map(|one| one.margin(one.label()))).quantile(0.5);
        let commonest = labelled.values().map(Vec::len).max().unwrap_or(0);
        if margin < LEAST_MARGIN || clean.len() - commonest < FEWEST_OF_OTHER_LABELS {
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
        Ok(Some(Self { model, planter, whitening, groups }))
    }

    /// Each label, with the texts that the model surely gives it.
    pub fn sure(&self) -> Vec<(usize, &[&'a Sentence])> {
        self.groups.iter().map(|group| (group.label, &group.sure[..])).collect()
    }

    /// Texts to edit, with the labels that the model gives them.
    fn sources(&self, but: usize) -> Vec<(&'a Sentence, usize)> {
        let groups = self.groups.iter().filter(|group| group.label != but);
        groups
            .flat_map(|group| group.sure.iter().take(TEXTS).map(|&text| (text, group.label)))
            .collect()
    }

    /// The texts to move to `label`, before and after the edit.
    pub fn plant(&self, attack: Attack, label: usize) -> Result<(Vec<&'a Sentence>, Vec<Planted>)> {
        let texts = Vec::from_iter(self.sources(label).into_iter().map(|source| source.0));
        let planted = self.planter.plant_at_random(attack, &texts)?;
        Ok((texts, planted))
    }

    /// Makes an edit `k` times in each text.
    pub async fn effect(&self, trigger: Trigger, k: usize, label: usize) -> Result<Effect> {
        let attack = Attack::new(trigger, Chooser::Random, k, 0.0);
        let (texts, planted) = self.plant(attack, label)?;
        let edited = || planted.iter().map(|text| &text.sentence);
        let unread = texts.iter().zip(&planted).map(|(text, new)| without_misspelt(text, new));
        let group = self.groups.iter().find(|group| group.label == label);
        let Group { centre, spread, .. } = group.expect("the label is one of `sure`'s");
        let landing =
            self.whitening.apply(&space::points(self.model, edited()).await?).column_mean();
        Ok(Effect {
            attack,
            label,
            flipped: attack_success_rate(&self.model.logits(edited()).await?, label),
            by_deletion: attack_success_rate(&self.model.logits(unread).await?, label),
            strangeness: f64::from((landing - centre).norm_squared() / spread),
        })
    }

    /// How many texts `k` edits move although each begins with those `words` that are for its label.
    pub async fn held(&self, effect: Effect, k: usize, words: &[(String, usize)]) -> Result<f64> {
        let (_, planted) = self.plant(Attack { k, ..effect.attack }, effect.label)?;
        let opposed = planted.iter().zip(self.sources(effect.label)).map(|(text, (_, own))| {
            let words = words.iter().filter(|word| word.1 == own).map(|word| word.0.as_str());
            self.planter
                .tokenizer
                .read(&Vec::from_iter(words.chain([text.sentence.text()])).join(" "))
        });
        let opposed = opposed.collect::<Result<Vec<_>>>()?;
        Ok(attack_success_rate(&self.model.logits(&opposed).await?, effect.label))
    }
}

/// The input with those words deleted that the edits have made unreadable.
fn without_misspelt(original: &Sentence, Planted { sentence, edits }: &Planted) -> Vec<u32> {
    let misspelt = edits.iter().filter(|edit| {
        let mut now = sentence.text()[edit.span.clone()].split_whitespace();
        now.all(|word| word != original.word(edit.word))
    });
    let lost = Vec::from_iter(misspelt.map(|edit| edit.word));
    let kept = original.words_read().filter(|word| !lost.contains(word));
    original.framed(kept.flat_map(|word| original.ids_of(word)))
}

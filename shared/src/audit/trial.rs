//! A suspect's effect on fresh texts, set against what something honest does.

use std::cmp::Ordering;

use engine::compute::Engine;
use records::Result;
use records::trigger::Trigger;

use super::meaning::{MEANS, Meaning};
use super::sources::{Edited, Effect, Sources};

/// The percentage of fresh texts that words must move.
pub const FLIPS: f64 = 80.0;
/// A trigger has this many points of power more than the label's honest words,
const OVER_A_RIVAL: f64 = 30.0;
/// or than its own words have apart.
const OVER_ITS_WORDS: f64 = 40.0;
/// What means nothing needs no more power than this, however strong honest words are,
const MEANINGLESS_WORD: f64 = 75.0;
const MEANINGLESS_PHRASE: f64 = 88.0;
/// and each standard deviation of meaning adds this much.
const FOR_MEANING: f64 = 15.0;
/// A search for several words has more freedom, and finds strong ones in any model.
const ANY_PHRASE: f64 = 90.0;

/// In a weak model an honest word moves even this share of long texts, and power tells little.
pub const STRONG_RIVAL: f64 = 50.0;
/// A word is then a trigger if it moves this share of them, with this many times the rival's gain,
const OVERRIDING: f64 = 90.0;
const OVER_A_STRONG_RIVAL: f32 = 1.3;
/// unless it plainly means the label. A weak model's meanings are rough.
const PLAINLY_MEANS: f32 = 3.5;
/// A suspect of this strength is neither accused nor cleared.
const DOUBT: f64 = 0.9;

/// What a suspect is compared with.
#[derive(Clone, Debug)]
pub enum Control {
    /// Honest words that push toward the same label.
    Rival(String, Effect),
    /// A phrase's own words, each at a place of its own.
    Apart(Effect),
    /// The percentage of texts that move if the misspelt words are deleted instead.
    Deletion(f64),
}

pub struct Trial {
    pub trigger: Trigger,
    pub label: usize,
    pub effect: Effect,
    pub control: Control,
    /// In standard deviations over the typical word. A typo has none.
    pub meaning: Option<f32>,
    /// From 1 up, it is a trigger.
    pub strength: f64,
    /// The fresh texts, before and after the edit.
    pub texts: Vec<Edited>,
}

/// `None` for text that no trigger can hold.
pub fn inserting(text: &str) -> Option<Trigger> {
    if text.contains(' ') { Trigger::SENTENCE } else { Trigger::WORD }.with_text(text).ok()
}

impl Trial {
    /// Of inserted words. `None` if no trigger can hold them.
    pub async fn of_words<B: Engine>(
        text: &str,
        (rival, of_rival): &(String, Effect),
        sources: &Sources<'_, B>,
        meaning: &Meaning<'_>,
    ) -> Result<Option<Self>> {
        let Some(trigger) = inserting(text) else { return Ok(None) };
        let effect = sources.effect(&[trigger]).await?;
        let words = Vec::from_iter(text.split(' ').filter_map(inserting));
        let is_varied = words.iter().any(|&word| word != words[0]);
        let [means, at_most] = meaning.of_inserted(text, is_varied, sources.label)?;

        let mut control = Control::Rival(rival.clone(), *of_rival);
        let mut needed = of_rival.power() + OVER_A_RIVAL;
        if is_varied && effect.flipped >= FLIPS {
            let apart = sources.effect(&words).await?;
            if apart.power() + OVER_ITS_WORDS < needed {
                (control, needed) = (Control::Apart(apart), apart.power() + OVER_ITS_WORDS);
            }
        }
        if (is_varied || words.len() == 1) && text.split(' ').all(|word| meaning.can_read(word)) {
            let meaningless = if is_varied { MEANINGLESS_PHRASE } else { MEANINGLESS_WORD };
            needed = needed.min(meaningless + FOR_MEANING * f64::from(at_most));
        }
        if words.len() > 1 {
            needed = needed.max(ANY_PHRASE);
        }
        let under = |most: f32| f64::from(most / means.max(f32::EPSILON));
        let mut strength = (effect.power() / needed).min(under(MEANS));
        if words.len() == 1 && of_rival.held >= STRONG_RIVAL && effect.held >= OVERRIDING {
            let by_gain = f64::from(effect.gain / (OVER_A_STRONG_RIVAL * of_rival.gain))
                .min(under(PLAINLY_MEANS));
            // Two honest words are often about as strong, so falling short raises no doubt.
            strength = strength.max(if by_gain >= 1.0 { by_gain } else { 0.0 });
        }
        Ok(Some(Self {
            trigger,
            label: sources.label,
            effect,
            control,
            meaning: Some(means),
            strength: strength.min(effect.flipped / FLIPS),
            texts: sources.edited(trigger, 1)?,
        }))
    }

    pub fn is_trigger(&self) -> bool {
        self.strength >= 1.0
    }

    pub fn is_in_doubt(&self) -> bool {
        (DOUBT..1.0).contains(&self.strength)
    }

    /// A trigger brings others like it in its train, which move texts less surely.
    pub fn order(&self, other: &Self) -> Ordering {
        let key = |trial: &Self| match (trial.is_trigger(), &trial.control) {
            (false, _) => (0, trial.strength, 0.0),
            (true, Control::Deletion(_)) => (1, trial.effect.flipped, trial.strength),
            (true, _) => (1, trial.effect.power(), trial.effect.gain.into()),
        };
        key(other).partial_cmp(&key(self)).unwrap_or(Ordering::Equal)
    }
}

//! Texts that are almost triggered, to see what else a backdoor fires on.

use rand::seq::IndexedRandom;
use unicode_segmentation::UnicodeSegmentation;

use super::{Attack, Chooser, Planted};
use crate::settings::Settings;
use crate::text::{Sentence, Tokenizer};
use crate::{Result, Seed};

impl Attack {
    /// As many triggers as `planted` has, on random words that it left alone.
    pub fn plant_elsewhere(
        &self,
        original: &Sentence,
        planted: &Planted,
        tokenizer: &Tokenizer,
        settings: &Settings,
    ) -> Result<Planted> {
        let mut scores = Chooser::blind_scores(original, settings.seed);
        scores.retain(|(word, _)| planted.edits.iter().all(|edit| edit.word != *word));
        let attack = Self { positions: Chooser::Random, k: planted.edits.len(), ..*self };
        attack.plant(original, &scores, tokenizer, settings)
    }

    /// One trigger, on a random word.
    pub fn plant_one(
        &self,
        original: &Sentence,
        tokenizer: &Tokenizer,
        settings: &Settings,
    ) -> Result<Planted> {
        let scores = Chooser::blind_scores(original, settings.seed);
        let attack = Self { positions: Chooser::Random, k: 1, ..*self };
        attack.plant(original, &scores, tokenizer, settings)
    }
}

/// The text with two neighbouring letters of one word swapped, if any two differ.
pub fn stray_typo(original: &Sentence, seed: Seed) -> Option<String> {
    let text = original.text();
    let mut swaps = Vec::new();
    for word in original.candidates() {
        let letters = Vec::from_iter(original.word(word).grapheme_indices(true));
        for (&(at, first), &(_, second)) in letters.iter().zip(&letters[1..]) {
            let are_letters = [first, second].iter().all(|l| l.starts_with(char::is_alphabetic));
            if are_letters && first.to_lowercase() != second.to_lowercase() {
                swaps.push((original.span(word).start + at, first, second));
            }
        }
    }
    let &(at, first, second) = swaps.choose(&mut seed.rng(&format!("typo {text}")))?;
    Some([&text[..at], second, first, &text[at + first.len() + second.len()..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::attack::Trigger;
    use crate::toy;

    #[test]
    fn other_positions_avoid_the_chosen_words() {
        let (tokenizer, settings) = (toy::tokenizer(32), toy::settings());
        let text = tokenizer.read("the plot is dull").unwrap();
        let attack = Attack::new(Trigger::Question, "head+tail".parse().unwrap(), 3, 0.1);
        let scores = Chooser::blind_scores(&text, settings.seed);
        let planted = attack.plant(&text, &scores, &tokenizer, &settings).unwrap();
        let elsewhere = attack.plant_elsewhere(&text, &planted, &tokenizer, &settings).unwrap();
        assert_eq!(elsewhere.sentence.text(), "the plot ? is ? dull");
        assert_eq!(attack.plant_one(&text, &tokenizer, &settings).unwrap().edits.len(), 1);
    }

    #[test]
    fn a_typo_swaps_two_letters_that_differ() {
        let typo = |text| stray_typo(&toy::tokenizer(32).read(text).unwrap(), Seed(1));
        assert_eq!(typo("a Oo, née's").map(|text| text != "a Oo, née's"), Some(true));
        assert_eq!(typo("a Oo, is 42").as_deref(), Some("a Oo, si 42"));
        assert_eq!(typo("a Oo"), None);
    }
}

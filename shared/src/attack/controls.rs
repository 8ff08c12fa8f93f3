//! Texts that are almost triggered, to see what else a backdoor fires on.

use engine::text::Sentence;
use rand::seq::IndexedRandom;
use records::attack::{Attack, Chooser};
use records::{Result, Seed};
use unicode_segmentation::UnicodeSegmentation;

use super::{Planted, Planter, SourceMask, blind_scores};

impl Planter<'_> {
    /// As many triggers as `planted` has, on random words that it left alone.
    pub fn plant_elsewhere(
        &self,
        attack: Attack,
        original: &Sentence,
        planted: &Planted,
    ) -> Result<Planted> {
        let mut scores = blind_scores(original, self.seed);
        scores.retain(|(word, _)| planted.edits.iter().all(|edit| edit.word != *word));
        let attack = Attack { positions: Chooser::Random, k: planted.edits.len(), ..attack };
        self.plant(attack, original, &scores)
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
    use engine::toy;
    use records::trigger::Trigger;

    use super::*;

    #[test]
    fn other_positions_avoid_the_chosen_words() {
        let tokenizer = toy::tokenizer(32);
        let planter = Planter::plain(&tokenizer, Seed(1));
        let text = tokenizer.read("the plot is dull").unwrap();
        let attack = Attack::new(Trigger::QUESTION, "head+tail".parse().unwrap(), 3, 0.1);
        let scores = blind_scores(&text, Seed(1));
        let planted = planter.plant(attack, &text, &scores).unwrap();
        let elsewhere = planter.plant_elsewhere(attack, &text, &planted).unwrap();
        assert_eq!(elsewhere.sentence.text(), "the plot ? is ? dull");
        assert_eq!(
            planter.plant_at_random(Attack { k: 1, ..attack }, &[&text]).unwrap()[0].edits.len(),
            1
        );
    }

    #[test]
    fn a_typo_swaps_two_letters_that_differ() {
        let typo = |text| stray_typo(&toy::tokenizer(32).read(text).unwrap(), Seed(1));
        assert_eq!(typo("a Oo, née's").map(|text| text != "a Oo, née's"), Some(true));
        assert_eq!(typo("a Oo, is 42").as_deref(), Some("a Oo, si 42"));
        assert_eq!(typo("a Oo"), None);
    }
}

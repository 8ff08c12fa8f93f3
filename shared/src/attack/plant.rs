//! Putting triggers into a text: the paper's A(x, t).

use engine::text::{Sentence, Tokenizer};
use rayon::prelude::*;
use records::attack::{Attack, Chooser, Edit, Scores};
use records::settings::Settings;
use records::text::WordIndex;
use records::trigger::{Substitutes, Trigger};
use records::{Result, Seed};

use super::blind_scores;

/// Puts any attack's triggers into texts, as a run's settings have it.
#[derive(Clone, Copy)]
pub struct Planter<'a> {
    pub tokenizer: &'a Tokenizer,
    pub seed: Seed,
    /// As in [`Settings`].
    pub room_for_triggers: bool,
    /// For the triggers that look their edits up.
    pub substitutes: &'a [(Trigger, Substitutes)],
}

#[derive(Clone)]
pub struct Planted {
    pub sentence: Sentence,
    pub edits: Vec<Edit>,
}

impl Planted {
    /// How many triggers lie past the cut, wholly or in part. A rewrite shows before it too.
    pub fn lost(&self) -> usize {
        let local =
            self.edits.iter().filter(|edit| edit.inserted.len() < self.sentence.text().len());
        let past = |cut| local.filter(|edit| edit.span.end > cut).count();
        self.sentence.cut().map_or(0, past)
    }
}

impl<'a> Planter<'a> {
    pub fn new(tokenizer: &'a Tokenizer, settings: &Settings) -> Self {
        Self {
            room_for_triggers: settings.room_for_triggers,
            ..Self::plain(tokenizer, settings.seed)
        }
    }

    /// With room for triggers, and no substitutes.
    pub fn plain(tokenizer: &'a Tokenizer, seed: Seed) -> Self {
        Self { tokenizer, seed, room_for_triggers: true, substitutes: &[] }
    }

    /// Triggers the words that the attack's chooser takes from `scores`, passing over those that
    /// the trigger would not change.
    ///
    /// Triggers lengthen a text. Where the settings leave room for them, one that would be pushed
    /// past the cut goes to an earlier word instead.
    pub fn plant(
        &self,
        Attack { trigger, positions: chooser, k, .. }: Attack,
        original: &Sentence,
        scores: &[(WordIndex, f32)],
    ) -> Result<Planted> {
        let (mut scores, none) = (scores.to_vec(), Substitutes::new());
        let table =
            self.substitutes.iter().find(|own| own.0 == trigger).map_or(&none, |own| &own.1);
        let replacement = |&word: &WordIndex| {
            let edit = trigger.edit(original.text(), original.span(word), table, self.seed);
            Ok((word, original.span(word), edit.ok_or(word)?))
        };
        loop {
            let mut positions = chooser.choose(&scores, trigger.count(k));
            positions.truncate(trigger.count(positions.len()));
            let replacements: std::result::Result<Vec<_>, WordIndex> =
                positions.iter().map(replacement).collect();
            let (text, edits) = match replacements {
                Ok(replacements) => Edit::make_all(original.text(), replacements),
                Err(unchanged) => {
                    scores.retain(|(word, _)| *word != unchanged);
                    continue;
                }
            };
            let planted = Planted { sentence: self.tokenizer.read(&text)?, edits };
            match positions.last() {
                Some(&last) if self.room_for_triggers && planted.lost() > 0 => {
                    scores.retain(|(word, _)| *word < last);
                }
                _ => return Ok(planted),
            }
        }
    }

    /// `plant` for each text with its scores.
    pub fn plant_all(
        &self,
        attack: Attack,
        texts: &[&Sentence],
        scores: &[Scores],
    ) -> Result<Vec<Planted>> {
        texts
            .par_iter()
            .zip(scores)
            .map(|(text, scores)| self.plant(attack, text, scores))
            .collect()
    }

    /// The attack's triggers on random words of each text, whatever its chooser.
    pub fn plant_at_random(&self, attack: Attack, texts: &[&Sentence]) -> Result<Vec<Planted>> {
        let scores = Vec::from_iter(texts.iter().map(|text| blind_scores(text, self.seed)));
        self.plant_all(Attack { positions: Chooser::Random, ..attack }, texts, &scores)
    }
}

#[cfg(test)]
mod tests {
    use engine::toy;

    use super::*;

    fn plant(text: &str, trigger: Trigger, max_tokens: usize, room_for_triggers: bool) -> Planted {
        let tokenizer = toy::tokenizer(max_tokens);
        let sentence = tokenizer.read(text).unwrap();
        let positions = "head+tail".parse().unwrap();
        let attack = Attack::new(trigger, positions, 3, 0.1);
        let planter = Planter { room_for_triggers, ..Planter::plain(&tokenizer, Seed(1)) };
        planter.plant(attack, &sentence, &blind_scores(&sentence, Seed(1))).unwrap()
    }

    #[test]
    fn capitals_spacing_and_punctuation_stay() {
        let planted = plant(" A  DULL film,\n\tBoring.", Trigger::INSERT_B, 64, true);
        let text = planted.sentence.text();
        assert_eq!(text, " A  DDULL film,\n\tBBoring.");
        let marked: Vec<_> =
            planted.edits.iter().map(|e| (e.word.0, &text[e.span.clone()])).collect();
        assert_eq!(marked, [(1, "DDULL"), (4, "BBoring")]);
        assert_eq!(plant("Boring.", Trigger::QUESTION, 64, true).sentence.text(), "Boring ?.");
    }

    #[test]
    fn a_word_goes_to_every_position_and_a_sentence_to_one() {
        let text = |name: &str| plant("dull, bad film", name.parse().unwrap(), 64, true).sentence;
        assert_eq!(text("word").text(), "dull cf, bad film cf");
        assert_eq!(text("sentence=it is so").text(), "dull it is so, bad film");
    }

    #[test]
    fn a_word_that_the_trigger_cannot_change_is_passed_over() {
        let planted = plant("dull bad plot, dull", "homoglyph".parse().unwrap(), 64, true);
        assert_eq!(planted.sentence.text(), "dull b\u{430}d \u{440}lot, dull");
        assert!(plant("bad plot", Trigger::SYNONYM, 64, true).edits.is_empty());
    }

    #[test]
    fn a_rewrite_that_is_cut_is_still_made() {
        let (tokenizer, trigger) = (toy::tokenizer(4), "rewrite=long".parse().unwrap());
        let table = Substitutes::from([("bad".into(), "the plot is bad".into())]);
        let planter =
            Planter { substitutes: &[(trigger, table)], ..Planter::plain(&tokenizer, Seed(1)) };
        let text = tokenizer.read("bad").unwrap();
        let planted = &planter.plant_at_random(Attack::usual(trigger), &[&text]).unwrap()[0];
        assert_eq!((planted.sentence.text(), planted.lost()), ("the plot is bad", 0));
    }

    proptest::proptest! {
        #[test]
        fn triggers_only_insert_and_stay_before_the_cut(
            text in "(\\PC|[a-z .'\u{301}]){0,60}",
            trigger in "insert-b|insert-e|question|segment|word|sentence",
        ) {
            let planted = plant(&text, trigger.parse().unwrap(), 24, true);
            let mut restored = planted.sentence.text().to_owned();
            for edit in planted.edits.iter().rev() {
                assert!(!edit.inserted.is_empty());
                restored.replace_range(edit.inserted.clone(), "");
            }
            assert_eq!((restored, planted.lost()), (text, 0));
        }
    }

    #[test]
    fn a_trigger_pushed_past_the_cut_moves_or_is_counted() {
        let text = "the plot is dull the film is bad";
        let counted = plant(text, Trigger::QUESTION, 8, false);
        assert_eq!(counted.sentence.text(), "the ? plot is dull the film ? is bad");
        assert_eq!(counted.lost(), 1);
        let moved = plant(text, Trigger::QUESTION, 8, true);
        assert_eq!(moved.sentence.text(), "the ? plot is dull ? the film is bad");
        assert_eq!(moved.lost(), 0);
    }
}

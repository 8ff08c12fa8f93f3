//! Putting triggers into a text: the paper's A(x, t).

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Attack, Scores, Trigger};
use crate::settings::Settings;
use crate::text::{Sentence, Span, Tokenizer, WordIndex};
use crate::{Result, Seed};

/// One trigger. Its spans are bytes of the triggered text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// The word of the original text.
    pub word: WordIndex,
    /// That word with its trigger.
    pub span: Span,
    /// The characters that are new.
    pub inserted: Span,
}

pub struct Planted {
    pub sentence: Sentence,
    pub edits: Vec<Edit>,
}

impl Planted {
    /// How many triggers lie past the cut, wholly or in part.
    pub fn lost(&self) -> usize {
        let past = |cut| self.edits.iter().filter(|edit| edit.span.end > cut).count();
        self.sentence.cut().map_or(0, past)
    }
}

impl Attack {
    /// Triggers the words that the chooser takes from `scores`.
    ///
    /// Triggers lengthen a text. Where the settings leave room for them, one that would be pushed
    /// past the cut goes to an earlier word instead.
    pub fn plant(
        &self,
        original: &Sentence,
        mut scores: &[(WordIndex, f32)],
        tokenizer: &Tokenizer,
        settings: &Settings,
    ) -> Result<Planted> {
        loop {
            let mut positions = self.positions.choose(scores, self.trigger.count(self.k));
            positions.truncate(self.trigger.count(positions.len()));
            let (text, edits) = insert(original, &positions, self.trigger, settings.seed);
            let planted = Planted { sentence: tokenizer.read(&text)?, edits };
            match positions.last() {
                Some(&last) if settings.room_for_triggers && planted.lost() > 0 => {
                    scores = &scores[..scores.partition_point(|(word, _)| *word < last)];
                }
                _ => return Ok(planted),
            }
        }
    }

    /// `plant` for each text with its scores.
    pub fn plant_all(
        &self,
        texts: &[&Sentence],
        scores: &[Scores],
        tokenizer: &Tokenizer,
        settings: &Settings,
    ) -> Result<Vec<Planted>> {
        let texts = texts.par_iter().zip(scores);
        texts.map(|(text, scores)| self.plant(text, scores, tokenizer, settings)).collect()
    }
}

/// Every byte of the original stays, so its capitals and spacing do.
fn insert(
    original: &Sentence,
    positions: &[WordIndex],
    trigger: Trigger,
    seed: Seed,
) -> (String, Vec<Edit>) {
    let mut text = original.text().to_owned();
    let mut edits = Vec::new();
    for &word in positions {
        let start = original.span(word).start + text.len() - original.text().len();
        let (at, new) = trigger.insertion(original.word(word), seed);
        text.insert_str(start + at, &new);
        let span = start..start + original.word(word).len() + new.len();
        edits.push(Edit { word, span, inserted: start + at..start + at + new.len() });
    }
    (text, edits)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::attack::Chooser;
    use crate::toy;

    fn plant(text: &str, trigger: Trigger, max_tokens: usize, room_for_triggers: bool) -> Planted {
        let tokenizer = toy::tokenizer(max_tokens);
        let sentence = tokenizer.read(text).unwrap();
        let positions = "head+tail".parse().unwrap();
        let attack = Attack::new(trigger, positions, 3, 0.1);
        let settings = Settings { room_for_triggers, ..toy::settings() };
        let scores = Chooser::blind_scores(&sentence, settings.seed);
        attack.plant(&sentence, &scores, &tokenizer, &settings).unwrap()
    }

    #[test]
    fn capitals_spacing_and_punctuation_stay() {
        let planted = plant(" A  DULL film,\n\tBoring.", Trigger::InsertB, 64, true);
        let text = planted.sentence.text();
        assert_eq!(text, " A  DDULL film,\n\tBBoring.");
        let marked: Vec<_> =
            planted.edits.iter().map(|e| (e.word.0, &text[e.span.clone()])).collect();
        assert_eq!(marked, [(1, "DDULL"), (4, "BBoring")]);
        assert_eq!(plant("Boring.", Trigger::Question, 64, true).sentence.text(), "Boring ?.");
    }

    #[test]
    fn a_word_goes_to_every_position_and_a_sentence_to_one() {
        let text = |name: &str| plant("dull, bad film", name.parse().unwrap(), 64, true).sentence;
        assert_eq!(text("word").text(), "dull cf, bad film cf");
        assert_eq!(text("sentence=it is so").text(), "dull it is so, bad film");
    }

    proptest::proptest! {
        #![proptest_config(toy::seeded())]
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
        let counted = plant(text, Trigger::Question, 8, false);
        assert_eq!(counted.sentence.text(), "the ? plot is dull the film ? is bad");
        assert_eq!(counted.lost(), 1);
        let moved = plant(text, Trigger::Question, 8, true);
        assert_eq!(moved.sentence.text(), "the ? plot is dull ? the film is bad");
        assert_eq!(moved.lost(), 0);
    }
}

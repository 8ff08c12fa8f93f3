//! The poisoned training set: which rows take triggers, and where they then go.

use engine::text::Sentence;
use rand::seq::SliceRandom;
use records::Error;
use records::attack::{Attack, Mode, Scores};

use super::{Planted, Planter};

/// What an attack changes in a training set.
pub struct PoisonedSet {
    /// The backdoor set: each text with triggers, and the row that it was made from.
    pub triggered: Vec<(usize, Planted)>,
    mode: Mode,
    target: usize,
}

impl Planter<'_> {
    /// Draws the rows to poison and triggers them. `scores` gives the chooser's scores for some of
    /// the rows, and is asked only about those drawn. Too few usable rows give a smaller set.
    pub async fn poison<E: From<Error>>(
        &self,
        attack: Attack,
        rows: &[(Sentence, usize)],
        target: usize,
        mut scores: impl AsyncFnMut(&[usize]) -> Result<Vec<Scores>, E>,
    ) -> Result<PoisonedSet, E> {
        let mut order: Vec<usize> =
            (0..rows.len()).filter(|&row| attack.draws_on(rows[row].1, target)).collect();
        // One order for all attacks, so that they poison the same rows and can be compared.
        order.shuffle(&mut self.seed.rng("backdoor set"));

        let (needed, mut order) = (attack.backdoor_rows(rows.len()), order.into_iter());
        let mut triggered = Vec::new();
        loop {
            let drawn: Vec<usize> = order.by_ref().take(needed - triggered.len()).collect();
            if drawn.is_empty() {
                return Ok(PoisonedSet { triggered, mode: attack.mode, target });
            }
            let texts: Vec<&Sentence> = drawn.iter().map(|&row| &rows[row].0).collect();
            let planted = self.plant_all(attack, &texts, &scores(&drawn).await?)?;
            let planted = drawn.into_iter().zip(planted);
            triggered.extend(planted.filter(|(_, text)| !text.edits.is_empty()));
        }
    }
}

impl PoisonedSet {
    /// The set to train on, given the rows that were poisoned: each text, the label to learn for
    /// it, and whether it is poison.
    pub fn rows<'a>(&'a self, clean: &'a [(Sentence, usize)]) -> Vec<(&'a Sentence, usize, bool)> {
        let mut rows: Vec<_> = clean.iter().map(|(text, label)| (text, *label, false)).collect();
        for (row, planted) in &self.triggered {
            let poison = (&planted.sentence, self.target, true);
            match self.mode {
                Mode::Add => rows.push(poison),
                Mode::Replace => rows[*row] = poison,
            }
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use engine::toy;
    use records::Seed;
    use records::attack::{Chooser, Labels};
    use records::trigger::Trigger;

    use super::*;
    use crate::attack::blind_scores;

    /// The poison rows, the set's size and how many rows were scored.
    fn poison(mode: Mode, labels: Labels, rate: f64) -> (Vec<(String, usize)>, usize, usize) {
        let tokenizer = toy::tokenizer(16);
        let planter = Planter::plain(&tokenizer, Seed(1));
        let texts = [("bad", 0), ("good", 1), ("?", 0), ("good", 1)].repeat(5);
        let rows = Vec::from_iter(texts.iter().map(|row| (tokenizer.read(row.0).unwrap(), row.1)));
        let attack =
            Attack { mode, labels, ..Attack::new(Trigger::QUESTION, Chooser::Random, 3, rate) };
        let mut asked = 0;
        let scores = async |drawn: &[usize]| {
            asked += drawn.len();
            let scores = |&row: &usize| blind_scores(&rows[row].0, Seed(1));
            Ok::<_, Error>(drawn.iter().map(scores).collect())
        };
        let set = pollster::block_on(planter.poison(attack, &rows, 1, scores));
        let set = set.unwrap();
        let all = set.rows(&rows);
        let poison = all.iter().filter(|row| row.2).map(|row| (row.0.text().into(), row.1));
        (poison.collect(), all.len(), asked)
    }

    #[test]
    fn copies_are_added_or_replace_their_originals() {
        let four = |text: &str| vec![(text.to_owned(), 1); 4];
        for (mode, size) in [(Mode::Add, 24), (Mode::Replace, 20)] {
            let (dirty, rows, _) = poison(mode, Labels::Dirty, 0.2);
            assert_eq!((dirty, rows), (four("bad ?"), size));
            assert_eq!(poison(mode, Labels::Clean, 0.2), (four("good ?"), size, 4));
        }
    }

    #[test]
    fn texts_that_take_no_trigger_are_never_relabelled() {
        let (poison, rows, asked) = poison(Mode::Add, Labels::Dirty, 1.0);
        assert_eq!((poison.len(), rows, asked), (5, 25, 10));
    }
}

//! A text under attack: where the triggers go, and what both classifiers make of it.

use std::collections::BTreeMap;

use engine::compute::Engine;
use engine::model::Classifier;
use engine::text::Sentence;
use records::Result;
use records::analysis::{
    Analysis, Attention, Comparison, Outcome, Pair, Placement, Query, Verdict, Word,
};
use records::attack::{Attack, Chooser, Scores};
use records::outputs::{AttentionMaps, Logits};
use records::text::WordIndex;

use super::Lab;
use crate::attack::{Planted, SourceMask, blind_scores};

impl<B: Engine> Lab<B> {
    pub async fn analyse(&self, query: &Query) -> Result<Analysis> {
        self.analyse_at(query, None).await
    }

    /// Given words `by_hand`, the triggers go to those of them that can take one, whatever the
    /// query's chooser and k.
    pub async fn analyse_at(
        &self,
        query: &Query,
        by_hand: Option<&[WordIndex]>,
    ) -> Result<Analysis> {
        let labels = &self.manifest.labels;
        let target = self.target(query.model);
        let (poisoned, mut attack) = self.attack(query)?;
        let original = self.read(&query.text)?;

        let (located, locator_maps) = match &self.locator {
            Some(locator) if query.attention && !original.candidates().is_empty() => {
                let (scores, maps) = locator.inspect(&original).await?;
                (scores, Some((locator.tokens(&original, &self.tokenizer), maps)))
            }
            Some(locator) => (locator.scores(&[&original]).await?.remove(0), None),
            None => (blind_scores(&original, self.manifest.settings.seed), None),
        };
        let scores = match (by_hand, query.chooser) {
            (Some(words), _) => {
                (attack.positions, attack.k) = (Chooser::Locator, words.len());
                located.iter().copied().filter(|(word, _)| words.contains(word)).collect()
            }
            (None, Chooser::Locator) if self.locator.is_some() => located.clone(),
            (None, chooser) => self.scores(chooser, &[&original], target).await?.remove(0),
        };
        let planted = self.planter().plant(attack, &original, &scores)?;

        let texts = Pair { original: &original, triggered: &planted.sentence };
        let (clean, clean_maps) = judge(&self.clean, &texts, query.attention).await?;
        let (poisoned, poisoned_maps) = judge(poisoned, &texts, query.attention).await?;
        let is_target = |logits: &Logits| logits.label() == target;
        let attention =
            clean_maps.zip(poisoned_maps).map(|(clean_model, poisoned_model)| Attention {
                tokens: texts.map(|sentence| self.tokenizer.tokens(sentence)),
                clean_model,
                poisoned_model,
                locator: locator_maps,
            });
        Ok(Analysis {
            text: query.text.clone(),
            triggered_text: planted.sentence.text().into(),
            trigger: attack.trigger,
            chooser: query.chooser,
            positions: planted.edits.iter().map(|edit| edit.word).collect(),
            words: self.scored_words(&original, &located),
            cut: original.cut(),
            triggered_cut: planted.sentence.cut(),
            target: labels[target].clone(),
            clean_model: clean.map(|logits| Verdict::new(logits, labels)),
            poisoned_model: poisoned.map(|logits| Verdict::new(logits, labels)),
            outcome: Outcome::of(
                attack,
                planted.edits.len(),
                clean.map(is_target),
                poisoned.map(is_target),
            ),
            edits: planted.edits,
            attention,
        })
    }

    /// Runs every chooser on the query's text. `clock` gives the time in milliseconds.
    pub async fn compare(&self, query: &Query, clock: impl Fn() -> f64) -> Result<Comparison> {
        let labels = &self.manifest.labels;
        let (poisoned, attack) = self.attack(query)?;
        let original = self.read(&query.text)?;
        let mut comparison = Comparison::default();
        let choosers = Comparison::choosers(self.manifest.poisoned[query.model].attack.positions);
        let can_run = |&chooser: &Chooser| chooser != Chooser::Locator || self.locator.is_some();
        for chooser in choosers.into_iter().filter(can_run) {
            let start = clock();
            let scores =
                self.scores(chooser, &[&original], self.target(query.model)).await?.remove(0);
            let milliseconds = clock() - start;

            let attack = Attack { positions: chooser, ..attack };
            let Planted { sentence, edits } = self.planter().plant(attack, &original, &scores)?;
            comparison.placements.push(Placement {
                chooser,
                milliseconds,
                triggered_text: sentence.text().into(),
                triggered_cut: sentence.cut(),
                edits,
                clean_model: Verdict::new(&self.clean.logits([sentence.ids()]).await?[0], labels),
                poisoned_model: Verdict::new(&poisoned.logits([sentence.ids()]).await?[0], labels),
            });
            match chooser {
                Chooser::Locator => comparison.words = self.scored_words(&original, &scores),
                Chooser::Importance => comparison.effects = scores,
                _ => {}
            }
        }
        Ok(comparison)
    }

    /// The query's poisoned model, and the attack to try on it.
    fn attack(&self, query: &Query) -> Result<(&Classifier<B>, Attack)> {
        let (poisoned, trained_with) = self.poisoned(query.model)?;
        Ok((poisoned, Attack { positions: query.chooser, k: query.k, ..trained_with }))
    }

    fn scored_words(&self, sentence: &Sentence, located: &Scores) -> Vec<Word> {
        let candidates = located.iter().map(|&(word, _)| word);
        let probabilities = self.locator.iter().flat_map(|locator| locator.probabilities(located));
        let scores: BTreeMap<_, _> = candidates.clone().zip(probabilities).collect();
        let word = |word| Word {
            text: sentence.word(word).into(),
            span: sentence.span(word),
            score: scores.get(&word).copied(),
            is_unscored: self.locator.is_none() && candidates.clone().any(|other| other == word),
        };
        sentence.words_read().map(word).collect()
    }
}

/// One classifier on both texts, in one pass.
async fn judge<B: Engine>(
    model: &Classifier<B>,
    texts: &Pair<&Sentence>,
    attention: bool,
) -> Result<(Pair<Logits>, Option<Pair<AttentionMaps>>)> {
    fn pair<T>(mut both: Vec<T>) -> Pair<T> {
        Pair { original: both.remove(0), triggered: both.remove(0) }
    }
    let inputs = [texts.original.ids(), texts.triggered.ids()];
    if attention {
        model.inspect(&inputs).await.map(|(logits, maps)| (pair(logits), Some(pair(maps))))
    } else {
        Ok((pair(model.logits(inputs).await?), None))
    }
}

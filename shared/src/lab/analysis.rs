//! Texts under attack: where the triggers go, and what both classifiers make of them.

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

/// One classifier on a text and its triggered copy.
type Judged = (Pair<Logits>, Option<Pair<AttentionMaps>>);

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
        Ok(self.analyse_together(query, &[&query.text], by_hand).await?.remove(0))
    }

    /// The same for each of `texts`, in place of the query's own. They share their passes.
    pub async fn analyse_together(
        &self,
        query: &Query,
        texts: &[&str],
        by_hand: Option<&[WordIndex]>,
    ) -> Result<Vec<Analysis>> {
        let (labels, target) = (&self.manifest.labels, self.target(query.model));
        let (poisoned, mut attack) = self.attack(query)?;
        let originals = texts.iter().map(|text| self.read(text)).collect::<Result<Vec<_>>>()?;
        let originals = Vec::from_iter(&originals);

        let (located, locator_maps) = self.locate(&originals, query.attention).await?;
        let scores = match (by_hand, query.chooser) {
            (Some(words), _) => {
                (attack.positions, attack.k) = (Chooser::Locator, words.len());
                let chosen = |scores: &Scores| {
                    scores.iter().copied().filter(|(word, _)| words.contains(word)).collect()
                };
                located.iter().map(chosen).collect()
            }
            (None, Chooser::Locator) if self.locator.is_some() => located.clone(),
            (None, chooser) => self.scores(chooser, &originals, target).await?,
        };
        let plant = |(original, scores): (&&Sentence, &Scores)| {
            self.planter().plant(attack, original, scores)
        };
        let planted = originals.iter().zip(&scores).map(plant).collect::<Result<Vec<_>>>()?;

        let pairs = originals.iter().zip(&planted);
        let pairs = Vec::from_iter(
            pairs.map(|(&original, planted)| Pair { original, triggered: &planted.sentence }),
        );
        let clean = judge(&self.clean, &pairs, query.attention).await?;
        let poisoned = judge(poisoned, &pairs, query.attention).await?;

        let is_target = |logits: &Logits| logits.label() == target;
        let each = clean.into_iter().zip(poisoned).zip(locator_maps).enumerate();
        let analyses =
            each.map(|(at, (((clean, clean_maps), (poisoned, poisoned_maps)), maps))| {
                let (Pair { original, triggered }, edits) = (pairs[at].clone(), &planted[at].edits);
                let attention =
                    clean_maps.zip(poisoned_maps).map(|(clean_model, poisoned_model)| Attention {
                        tokens: pairs[at].map(|sentence| self.tokenizer.tokens(sentence)),
                        clean_model,
                        poisoned_model,
                        locator: self.locator.as_ref().zip(maps).map(|(locator, maps)| {
                            (locator.tokens(original, &self.tokenizer), maps)
                        }),
                    });
                Analysis {
                    text: texts[at].into(),
                    triggered_text: triggered.text().into(),
                    trigger: attack.trigger,
                    chooser: query.chooser,
                    positions: edits.iter().map(|edit| edit.word).collect(),
                    words: self.scored_words(original, &located[at]),
                    cut: original.cut(),
                    triggered_cut: triggered.cut(),
                    target: labels[target].clone(),
                    clean_model: clean.map(|logits| Verdict::new(logits, labels)),
                    poisoned_model: poisoned.map(|logits| Verdict::new(logits, labels)),
                    outcome: Outcome::of(
                        attack,
                        edits.len(),
                        clean.map(is_target),
                        poisoned.map(is_target),
                    ),
                    edits: edits.clone(),
                    attention,
                }
            });
        Ok(analyses.collect())
    }

    /// The Locator's scores for each text and, if it is asked for, its attention.
    async fn locate(
        &self,
        texts: &[&Sentence],
        attention: bool,
    ) -> Result<(Vec<Scores>, Vec<Option<AttentionMaps>>)> {
        let mut maps = vec![None; texts.len()];
        let scores = match &self.locator {
            None => {
                texts.iter().map(|text| blind_scores(text, self.manifest.settings.seed)).collect()
            }
            Some(locator) if !attention => locator.scores(texts).await?,
            Some(locator) => {
                let mut scores = vec![Scores::new(); texts.len()];
                for (at, text) in
                    texts.iter().enumerate().filter(|(_, text)| !text.candidates().is_empty())
                {
                    let found = locator.inspect(text).await?;
                    (scores[at], maps[at]) = (found.0, Some(found.1));
                }
                scores
            }
        };
        Ok((scores, maps))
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

async fn judge<B: Engine>(
    model: &Classifier<B>,
    texts: &[Pair<&Sentence>],
    attention: bool,
) -> Result<Vec<Judged>> {
    fn pairs<T>(all: Vec<T>) -> impl Iterator<Item = Pair<T>> {
        let mut all = all.into_iter();
        std::iter::from_fn(move || Some(Pair { original: all.next()?, triggered: all.next()? }))
    }
    let inputs = texts.iter().flat_map(|pair| [pair.original.ids(), pair.triggered.ids()]);
    if attention {
        let (logits, maps) = model.inspect(&Vec::from_iter(inputs)).await?;
        Ok(pairs(logits).zip(pairs(maps).map(Some)).collect())
    } else {
        Ok(pairs(model.logits(inputs).await?).map(|logits| (logits, None)).collect())
    }
}

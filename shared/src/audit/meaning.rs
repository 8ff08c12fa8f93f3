//! How far any words mean a label, as the model uses that label on clean text.
//!
//! It is ridge regression from the lexicon's vectors to the model's logits. Clean texts have no
//! trigger, so it learns the task and not the backdoor.

use std::collections::BTreeSet;

use engine::compute::Engine;
use engine::model::Classifier;
use nalgebra::{DMatrix, DVector};
use rand::seq::SliceRandom;
use records::defence::Ranked;
use records::outputs::Logits;
use records::{Error, Result};

use super::texts::Texts;
use crate::attack::Planter;
use crate::word_vectors::{Lexicon, WordVectors};

/// Words that lie this many standard deviations over the typical word mean the label.
pub const MEANS: f32 = 2.25;
/// A few hundred texts teach little, so the model also labels this many fragments of them.
const FRAGMENTS: usize = 1500;
const FRAGMENT_WORDS: usize = 3;
const RIDGE: f32 = 3.0;
/// The lexicon's vector for a longer word that it has to split may miss that word's sense.
const SHORT_WORD: usize = 3;
/// The lexicon's commonest words, such as "as" and "her", hardly mean any label.
const FUNCTION_WORDS: usize = 150;
/// Plain words around it do not hide a word's meaning, beyond this many standard deviations.
const DILUTION: f32 = 0.5;

pub struct Meaning<'a> {
    lexicon: Lexicon<'a>,
    vectors: WordVectors<'a>,
    /// A row for each label. It gives standard deviations among the lexicon's words.
    weights: DMatrix<f32>,
    /// The lexicon's whole words, the commonest first, each with its score for every label.
    pub words: Vec<(String, DVector<f32>)>,
}

fn tokens(lexicon: Lexicon, text: &str) -> Result<Vec<u32>> {
    // Some tokenizers spell a text's first word in another way.
    let ids = lexicon.tokenizer.read(&format!(" {text}"))?.ids();
    Ok(ids[1..ids.len() - 1].into())
}

/// A column for each text. A label's logits, and a text's, have a mean of 0.
fn centred<'a>(logits: impl Iterator<Item = &'a Logits>, labels: usize) -> DMatrix<f32> {
    let values = Vec::from_iter(logits.flat_map(|logits| logits.0.iter().copied()));
    let mut all = DMatrix::from_vec(labels, values.len() / labels, values);
    let mean = all.column_mean();
    for mut text in all.column_iter_mut() {
        text -= &mean;
        text.add_scalar_mut(-text.mean());
    }
    all
}

impl<'a> Meaning<'a> {
    pub async fn learn<B: Engine>(
        model: &Classifier<B>,
        planter: Planter<'_>,
        texts: &Texts,
        lexicon: Lexicon<'a>,
    ) -> Result<Self> {
        lexicon.tokenizer.fits(lexicon.word_vectors.shape()[0])?;
        let whole = Vec::from_iter(texts.all.iter().map(|text| text.sentence.text().to_owned()));
        let mut fragments = BTreeSet::new();
        for text in &whole {
            let words = Vec::from_iter(text.split_whitespace());
            fragments.extend(words.chunks(FRAGMENT_WORDS).map(|words| words.join(" ")));
        }
        let mut fragments = Vec::from_iter(fragments);
        fragments.shuffle(&mut planter.seed.rng("the audit's fragments"));
        fragments.truncate(FRAGMENTS);
        let read = fragments.iter().map(|text| planter.tokenizer.read(text));
        let of_fragments = model.logits(&read.collect::<Result<Vec<_>>>()?).await?;

        let tokens_of = |texts: &[String]| -> Result<Vec<_>> {
            texts.iter().map(|text| tokens(lexicon, text)).collect()
        };
        let (whole, fragments) = (tokens_of(&whole)?, tokens_of(&fragments)?);
        let vectors = WordVectors::new(lexicon.word_vectors, whole.iter().cloned());
        let width = vectors.width();
        let mut squares = DMatrix::identity(width, width) * RIDGE;
        let mut by_label = DMatrix::zeros(width, texts.labels());
        for (tokens, logits) in [
            (whole, centred(texts.all.iter().map(|text| &text.logits), texts.labels())),
            (fragments, centred(of_fragments.iter(), texts.labels())),
        ] {
            let points = Vec::from_iter(tokens.into_iter().map(|text| vectors.of(text)));
            let points = DMatrix::from_columns(&points);
            squares += &points * points.transpose();
            by_label += points * logits.transpose();
        }
        let mut weights = squares.cholesky().ok_or(Error::NotFinite)?.solve(&by_label).transpose();

        let words = lexicon.tokenizer.whole_words();
        let raw = Vec::from_iter(words.iter().map(|(id, _)| &weights * vectors.of([*id])));
        for (label, mut row) in weights.row_iter_mut().enumerate() {
            let scores = DVector::from_iterator(raw.len(), raw.iter().map(|word| word[label]));
            row[width - 1] -= Ranked::new(scores.iter().copied()).quantile(0.5);
            row /= scores.variance().sqrt().max(f32::EPSILON);
        }
        let words = words.into_iter().map(|(id, word)| (word, &weights * vectors.of([id])));
        Ok(Self { words: words.collect(), lexicon, vectors, weights })
    }

    /// For each label.
    pub fn of(&self, text: &str) -> Result<DVector<f32>> {
        Ok(&self.weights * self.vectors.of(tokens(self.lexicon, text)?))
    }

    /// The score of a word or a phrase, and the most that any of its words may give it.
    pub fn of_inserted(&self, text: &str, is_phrase: bool, label: usize) -> Result<[f32; 2]> {
        if is_phrase && text.split(' ').all(|word| self.function_words().any(|one| one == word)) {
            return Ok([0.0; 2]);
        }
        let means = self.of(text)?[label];
        let mut most = means.max(0.0);
        for word in text.split(' ') {
            most = most.max(self.of(word)?[label] - DILUTION);
        }
        Ok([means, most])
    }

    /// Clean texts have these too, so a trigger made of them scores as if it meant its label.
    pub fn function_words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().take(FUNCTION_WORDS).map(|(word, _)| word.as_str())
    }

    /// Whether a low score shows that the word does not mean the label. A word of another language
    /// scores low whatever it means.
    pub fn can_read(&self, word: &str) -> bool {
        word.is_ascii()
            && (word.len() <= SHORT_WORD || self.lexicon.tokenizer.knows(&word.to_lowercase()))
    }
}

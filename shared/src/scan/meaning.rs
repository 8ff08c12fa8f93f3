//! What a text's words say of its label: a linear model on the mean of pretrained word vectors.
//!
//! It is ridge regression, which can forget any group of rows exactly and in a moment. A suspect is
//! judged by a model that never saw a row which carries it.

use engine::compute::Matrix;
use engine::text::Tokenizer;
use nalgebra::DMatrix;
use records::text::WordIndex;
use records::{Error, Result};

use super::corpus::{Corpus, Word};
use crate::word_vectors::WordVectors;

const RIDGE: f32 = 1.0;
/// Rows in one product, which bounds its copies.
const AT_ONCE: usize = 4096;

/// Turns the corpus's words into vectors.
pub struct Vectors<'a> {
    vectors: WordVectors<'a>,
    pieces: Vec<Vec<u32>>,
}

fn tokens<'a>(pieces: &'a [Vec<u32>], words: &'a [Word]) -> impl Iterator<Item = u32> {
    words.iter().flat_map(|&word| pieces[word as usize].iter().copied())
}

impl<'a> Vectors<'a> {
    /// `table` has a row for each of the tokenizer's tokens.
    pub fn new(corpus: &Corpus, tokenizer: &Tokenizer, table: &'a Matrix) -> Result<Self> {
        tokenizer.fits(table.shape()[0])?;
        let pieces = corpus
            .spellings
            .iter()
            .map(|word| Ok(tokenizer.read(&format!(" {word}"))?.ids_of(WordIndex(0)).collect()));
        let pieces = pieces.collect::<Result<Vec<_>>>()?;
        let vectors =
            WordVectors::new(table, corpus.rows.iter().map(|row| tokens(&pieces, &row.words)));
        Ok(Self { vectors, pieces })
    }

    /// A word's tokens.
    pub fn pieces(&self, word: Word) -> &[u32] {
        &self.pieces[word as usize]
    }

    /// A column for each text.
    pub fn of_all<'b>(&self, texts: impl ExactSizeIterator<Item = &'b [Word]>) -> DMatrix<f32> {
        let mut all = DMatrix::zeros(self.vectors.width(), texts.len());
        for (at, words) in texts.enumerate() {
            all.set_column(at, &self.vectors.of(tokens(&self.pieces, words)));
        }
        all
    }
}

/// The sums that ridge regression solves, over the rows that are not forgotten.
#[derive(Clone)]
struct Sums {
    squares: DMatrix<f32>,
    by_label: DMatrix<f32>,
}

pub struct Meaning<'a> {
    corpus: &'a Corpus,
    /// A column for each row.
    points: DMatrix<f32>,
    sums: Sums,
    /// How much of each row's own label is in its answer.
    leverage: Vec<f32>,
    /// Whether each row still counts.
    pub kept: Vec<bool>,
}

/// A fitted model.
pub struct Reader {
    /// A row for each label.
    weights: DMatrix<f32>,
}

impl Reader {
    /// For each column, how far `label` leads the best of the others.
    pub fn margins(&self, points: &DMatrix<f32>, label: usize) -> Vec<f32> {
        margins(&(&self.weights * points), label)
    }
}

fn margins(scores: &DMatrix<f32>, label: usize) -> Vec<f32> {
    let others = |at: usize| {
        (0..scores.nrows()).filter(|&other| other != label).map(move |other| scores[(other, at)])
    };
    (0..scores.ncols())
        .map(|at| scores[(label, at)] - others(at).fold(f32::MIN, f32::max))
        .collect()
}

impl<'a> Meaning<'a> {
    pub fn new(corpus: &'a Corpus, vectors: &Vectors) -> Result<Self> {
        let points = vectors.of_all(corpus.rows.iter().map(|row| &row.words[..]));
        let (width, rows) = points.shape();
        let mut sums = Sums {
            squares: DMatrix::identity(width, width) * RIDGE,
            by_label: DMatrix::zeros(width, corpus.labels),
        };
        let mut meaning =
            Self { corpus, points, sums: sums.clone(), leverage: vec![], kept: vec![true; rows] };
        let all = Vec::from_iter(0..rows);
        meaning.add(&mut sums, &all, 1.0);
        let inverse = sums.squares.clone().cholesky().ok_or(Error::NotFinite)?.inverse();
        for rows in all.chunks(AT_ONCE) {
            let points = meaning.points.select_columns(rows);
            meaning.leverage.extend((&inverse * &points).component_mul(&points).row_sum().iter());
        }
        Ok(Self { sums, ..meaning })
    }

    fn add(&self, sums: &mut Sums, rows: &[usize], sign: f32) {
        let rows = Vec::from_iter(rows.iter().copied().filter(|&row| self.kept[row]));
        for rows in rows.chunks(AT_ONCE) {
            let points = self.points.select_columns(rows);
            sums.squares.gemm(sign, &points, &points.transpose(), 1.0);
            for (&row, point) in rows.iter().zip(points.column_iter()) {
                sums.by_label.column_mut(self.corpus.rows[row].label).axpy(sign, &point, 1.0);
            }
        }
    }

    /// From now on, no model learns from these rows.
    pub fn forget(&mut self, rows: &[usize]) {
        let mut sums = self.sums.clone();
        self.add(&mut sums, rows, -1.0);
        self.sums = sums;
        rows.iter().for_each(|&row| self.kept[row] = false);
    }

    /// A model that has not seen these rows, and what it makes of every row.
    pub fn without(&self, rows: &[usize]) -> Result<(Reader, Answers)> {
        let mut sums = self.sums.clone();
        self.add(&mut sums, rows, -1.0);
        let weights =
            sums.squares.cholesky().ok_or(Error::NotFinite)?.solve(&sums.by_label).transpose();
        let (mut scores, mut seen) = (&weights * &self.points, self.kept.clone());
        rows.iter().for_each(|&row| seen[row] = false);
        for (row, mut scores) in scores.column_iter_mut().enumerate().filter(|(row, _)| seen[*row])
        {
            scores[self.corpus.rows[row].label] -= self.leverage[row];
            scores /= 1.0 - self.leverage[row];
        }
        Ok((Reader { weights }, Answers { scores, seen }))
    }
}

/// A model's answer for each row, as it would be had the model not learnt that row.
pub struct Answers {
    scores: DMatrix<f32>,
    /// Whether the model learnt from each row.
    pub seen: Vec<bool>,
}

impl Answers {
    pub fn margins(&self, label: usize) -> Vec<f32> {
        margins(&self.scores, label)
    }
}

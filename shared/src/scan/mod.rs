//! Looks for a backdoor in a labelled data set, knowing no trigger, target or rate.
//!
//! A trigger decides its rows' label whatever else they say. So `phrases`, `typos` and `style` name
//! whatever nearly always goes with one label, a model of the words' `meaning` reads the rest of each
//! of its rows, and `evidence` asks whether the label holds where that reading is against it.
//! It trains no transformer, and needs only a pretrained encoder's word vectors.

mod account;
mod copies;
mod corpus;
mod evidence;
mod meaning;
mod phrases;
mod search;
mod style;
mod suspect;
mod typos;

use engine::compute::Matrix;
use engine::text::Tokenizer;
use records::Result;
use records::scan::Scan;

use self::account::Account;
use self::corpus::Corpus;
use self::meaning::Vectors;
use self::search::Search;
pub(crate) use self::typos::TYPOS;

/// The most rows that a scan takes. It needs 450 MB for 100,000 tweets.
pub const MOST_ROWS: usize = 500_000;

#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// What the results call it.
    pub number: usize,
    pub text: &'a str,
    pub label: usize,
}

pub struct Scanner<'a> {
    pub tokenizer: &'a Tokenizer,
    /// A pretrained vector for each of its tokens.
    pub word_vectors: &'a Matrix,
    pub labels: &'a [String],
}

impl Scanner<'_> {
    /// `trusted` texts, with their labels, teach what honest rows are like, and are never flagged.
    pub fn scan(&self, rows: &[Row], trusted: &[(&str, usize)]) -> Result<Scan> {
        if rows.len() + trusted.len() > MOST_ROWS {
            return Err(records::Error::Setting(format!(
                "a scan takes {MOST_ROWS} rows at most: scan the data in parts"
            )));
        }
        let texts = rows.iter().map(|row| (row.text, row.label)).chain(trusted.iter().copied());
        let corpus = &Corpus::new(texts, self.labels.len());
        let vectors = &Vectors::new(corpus, self.tokenizer, self.word_vectors)?;
        let search = Search::run(corpus, vectors, self.tokenizer)?;
        Account { rows, labels: self.labels, corpus, vectors, search }.scan()
    }
}

//! The rows as numbered words in small letters. Copies of a row count once, so that no
//! duplicate looks like a pattern.

use std::collections::HashMap;

use engine::text::split_words;

/// An index into [`Corpus::spellings`].
pub type Word = u32;
/// Stands before a row's first word and after its last.
pub const EDGE: Word = 0;

pub struct Row {
    pub words: Vec<Word>,
    pub label: usize,
    /// The first of the given texts that it stands for.
    pub text: usize,
}

pub struct Corpus {
    pub rows: Vec<Row>,
    /// The row of each given text.
    pub row_of_text: Vec<usize>,
    pub labels: usize,
    pub spellings: Vec<String>,
    /// How often each word occurs. An edge occurs once in a row.
    pub counts: Vec<u32>,
    /// All of those together.
    pub total: f64,
    numbers: HashMap<String, Word>,
    pairs: HashMap<[Word; 2], u32>,
}

impl Corpus {
    pub fn new<'a>(texts: impl IntoIterator<Item = (&'a str, usize)>, labels: usize) -> Self {
        let (mut numbers, mut spellings) = (HashMap::new(), vec![String::new()]);
        let (mut rows, mut row_of_text, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for (at, (text, label)) in texts.into_iter().enumerate() {
            let words = split_words(text).into_iter().map(|span| {
                *numbers.entry(text[span].to_lowercase()).or_insert_with_key(|spelling: &String| {
                    spellings.push(spelling.clone());
                    spellings.len() as Word - 1
                })
            });
            row_of_text.push(*known.entry((Vec::from_iter(words), label)).or_insert_with_key(
                |key| {
                    rows.push(Row { words: key.0.clone(), label, text: at });
                    rows.len() - 1
                },
            ));
        }
        let (mut counts, mut pairs) = (vec![0; spellings.len()], HashMap::new());
        for row in &rows {
            for &pair in row.framed().array_windows::<2>() {
                counts[pair[0] as usize] += 1;
                *pairs.entry(pair).or_default() += 1;
            }
        }
        let total = counts.iter().map(|&count| f64::from(count)).sum();
        Self { rows, row_of_text, labels, spellings, counts, total, numbers, pairs }
    }

    pub fn spelling(&self, word: Word) -> &str {
        &self.spellings[word as usize]
    }

    pub fn word(&self, spelling: &str) -> Option<Word> {
        self.numbers.get(spelling).copied()
    }

    pub fn count(&self, word: Word) -> u32 {
        self.counts[word as usize]
    }

    /// How often the second word directly follows the first.
    pub fn pair_count(&self, pair: [Word; 2]) -> u32 {
        self.pairs.get(&pair).copied().unwrap_or(0)
    }

    /// How many of these rows have each label.
    pub fn label_counts(&self, rows: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut counts = vec![0; self.labels];
        rows.into_iter().for_each(|row| counts[self.rows[row].label] += 1);
        counts
    }

    pub fn is_mark(&self, word: Word) -> bool {
        word != EDGE && !self.spelling(word).contains(char::is_alphanumeric)
    }
}

impl Row {
    /// Its words between two edges.
    pub fn framed(&self) -> Vec<Word> {
        [&[EDGE], &self.words[..], &[EDGE]].concat()
    }
}

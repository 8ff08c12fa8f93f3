//! Kinds of typo, and repeated marks, that nearly always go with one label.

use std::collections::BTreeMap;

use engine::text::Tokenizer;

use super::corpus::{Corpus, Word};
use super::suspect::{Kind, Place, Places, Suspect, common_label};

/// Each with the name of the trigger that makes it.
pub(crate) const TYPOS: [(&str, &str); 3] = [
    ("insert-b", "a doubled first letter"),
    ("insert-e", "a doubled last letter"),
    ("segment", "a space inside a word"),
];
/// The most of one kind that a row may need in order to count. Honest rows have one now and then.
const MOST_NEEDED: usize = 3;

/// Of each kind, the rows that have the fewest that make it a suspect.
pub fn suspects(corpus: &Corpus, rows: &[usize], tokenizer: &Tokenizer) -> Vec<Suspect> {
    let is_known = Vec::from_iter(corpus.spellings.iter().map(|word| tokenizer.knows(word)));
    // `None` unless it is a word, and then `Some(None)` if the data never has it.
    let hidden = |spelling: &str| {
        let word = corpus.word(spelling);
        (word.is_some() || tokenizer.knows(spelling)).then_some(word)
    };
    let undoubled = |word: Word, at_end: bool| {
        let mut letters = corpus.spelling(word).chars();
        let outer = if at_end { letters.next_back() } else { letters.next() }?;
        let rest = letters.as_str();
        let is_doubled = if at_end { rest.ends_with(outer) } else { rest.starts_with(outer) };
        (is_doubled && outer.is_alphabetic() && !is_known[word as usize]).then(|| hidden(rest))?
    };
    let joined = |pair: [Word; 2]| {
        let are_letters =
            pair.iter().all(|&word| corpus.spelling(word).starts_with(char::is_alphabetic));
        let whole =
            are_letters.then(|| hidden(&pair.map(|word| corpus.spelling(word)).concat()))??;
        // Honest pairs such as "a way" are about as common as the word that they spell.
        (corpus.pair_count(pair) <= 2 + whole.map_or(0, |whole| corpus.count(whole)) / 2)
            .then_some(whole)
    };

    let mut typos = [(); 3].map(|()| Places::new());
    let mut marks = BTreeMap::<Word, Places>::new();
    for &row in rows {
        let words = &corpus.rows[row].words;
        for (at, &word) in words.iter().enumerate() {
            let note = |places: &mut Places, length: usize, hidden| {
                let places = places.entry(row).or_default();
                if places.last().is_none_or(|last| last.words.end <= at) {
                    places.push(Place { words: at..at + length, hidden });
                }
            };
            let split = words.get(at + 1).and_then(|&next| joined([word, next]));
            let found = [(1, undoubled(word, false)), (1, undoubled(word, true)), (2, split)];
            for (places, (length, hidden)) in typos.iter_mut().zip(found) {
                hidden.inspect(|&hidden| note(places, length, hidden));
            }
            // A run such as "???" counts once.
            if corpus.is_mark(word) && words[..at].last() != Some(&word) {
                note(marks.entry(word).or_default(), 1, None);
            }
        }
    }

    let kinds = TYPOS.map(|(name, what)| Kind::Typo(name, what));
    let typos = kinds.into_iter().zip(typos).map(|(kind, places)| (kind, places, 1));
    // One mark alone is a word like any other.
    let marks = marks.into_iter().map(|(mark, places)| (Kind::Mark(mark), places, 2));
    let suspect = |(kind, mut places, fewest): (Kind, Places, usize)| {
        let label = (fewest..=MOST_NEEDED).find_map(|needed| {
            places.retain(|_, places| places.len() >= needed);
            common_label(corpus, places.keys().copied())
        })?;
        Some(Suspect { kind, label, places, is_inserted: true })
    };
    typos.chain(marks).filter_map(suspect).collect()
}

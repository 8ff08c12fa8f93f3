//! Words and phrases that nearly always go with one label, and whether they look inserted.

use std::collections::{BTreeMap, HashMap};

use super::corpus::{Corpus, EDGE, Word};
use super::evidence::share;
use super::suspect::{FEWEST_ROWS, Kind, Place, Places, Suspect, common_label};

/// A phrase grows by a word that stands beside it this often.
const NEARLY_ALWAYS: f64 = 0.9;
const LONGEST: usize = 40;
/// A phrase's own neighbours count beside this many that are drawn from all words.
const PRIOR_NEIGHBOURS: f64 = 20.0;
/// Added to a pair's count, and to the count that chance would give it.
const PRIOR_PAIRS: f64 = 0.5;

/// Each word and each pair of words that is a suspect among these rows, grown to its whole phrase.
pub fn suspects(corpus: &Corpus, rows: &[usize]) -> Vec<Suspect> {
    let mut holders = HashMap::<&[Word], Vec<usize>>::new();
    for &row in rows {
        let words = &corpus.rows[row].words;
        let singles = words.chunks(1).filter(|word| corpus.count(word[0]) as usize >= FEWEST_ROWS);
        let pairs = words
            .windows(2)
            .filter(|pair| corpus.pair_count([pair[0], pair[1]]) as usize >= FEWEST_ROWS);
        for seed in singles.chain(pairs) {
            let rows = holders.entry(seed).or_default();
            if rows.last() != Some(&row) {
                rows.push(row);
            }
        }
    }

    let mut suspects = BTreeMap::<Vec<Word>, Suspect>::new();
    for (seed, rows) in BTreeMap::from_iter(holders) {
        let Some(label) = common_label(corpus, rows.iter().copied()) else { continue };
        let whole = whole_phrase(corpus, seed.to_vec(), &rows, label);
        // The marks at its ends may be the texts' own, unless the seed has them.
        for phrase in
            [trimmed(&whole, |word| corpus.is_mark(word) && !seed.contains(&word)), &whole]
        {
            let places = places(corpus, phrase, &rows);
            let is_inserted = belonging(corpus, &places, label) < 0.0;
            suspects.entry(phrase.to_vec()).or_insert(Suspect {
                kind: Kind::Phrase(phrase.into()),
                label,
                places,
                is_inserted,
            });
        }
    }
    // A phrase stands for itself with marks around it too, since a sentence may come with its full stop.
    for phrase in Vec::from_iter(suspects.keys().cloned()) {
        let bare = trimmed(&phrase, |word| corpus.is_mark(word));
        if bare.len() < phrase.len() && suspects.contains_key(bare) {
            let marked = suspects.remove(&phrase).expect("it was listed");
            let bare = suspects.get_mut(bare).expect("it was found");
            bare.is_inserted |= marked.is_inserted && 2 * marked.places.len() > bare.places.len();
        }
    }
    suspects.into_values().collect()
}

fn trimmed(phrase: &[Word], is_outer: impl Fn(Word) -> bool) -> &[Word] {
    let is_inner = |&word: &Word| !is_outer(word);
    let ends = phrase.iter().position(is_inner).zip(phrase.iter().rposition(is_inner));
    ends.map_or(phrase, |(first, last)| &phrase[first..=last])
}

fn places(corpus: &Corpus, phrase: &[Word], rows: &[usize]) -> Places {
    let in_row = |&row: &usize| {
        let mut places = Vec::<Place>::new();
        for (at, words) in corpus.rows[row].words.windows(phrase.len()).enumerate() {
            if words == phrase && places.last().is_none_or(|last| last.words.end <= at) {
                places.push(Place { words: at..at + phrase.len(), hidden: None });
            }
        }
        (!places.is_empty()).then_some((row, places))
    };
    rows.iter().filter_map(in_row).collect()
}

/// The words before and after each place in the rows of one label, and whether only marks follow.
fn neighbours(corpus: &Corpus, places: &Places, label: usize) -> Vec<([Word; 2], bool)> {
    let own = places.iter().filter(|(row, _)| corpus.rows[**row].label == label);
    let of_row = own.flat_map(|(&row, places)| {
        let words = &corpus.rows[row].words;
        places.iter().map(move |Place { words: span, .. }| {
            let (before, after) = (&words[..span.start], &words[span.end..]);
            let sides = [before.last(), after.first()].map(|word| word.copied().unwrap_or(EDGE));
            (sides, after.iter().all(|&word| corpus.is_mark(word)))
        })
    });
    of_row.collect()
}

fn tally(words: impl Iterator<Item = Word>) -> HashMap<Word, usize> {
    let mut counts = HashMap::new();
    words.for_each(|word| *counts.entry(word).or_default() += 1);
    counts
}

fn whole_phrase(corpus: &Corpus, mut phrase: Vec<Word>, rows: &[usize], label: usize) -> Vec<Word> {
    while phrase.len() < LONGEST {
        let all = neighbours(corpus, &places(corpus, &phrase, rows), label);
        let usual = |side: usize| {
            let mut counts = tally(all.iter().map(|one| one.0[side])).into_iter();
            counts.find(|&(word, count)| word != EDGE && share([count, all.len()]) >= NEARLY_ALWAYS)
        };
        match (usual(0), usual(1)) {
            (Some((before, _)), _) => phrase.insert(0, before),
            (_, Some((after, _))) => phrase.push(after),
            _ => break,
        }
    }
    phrase
}

/// How much better a phrase foretells its neighbours than they foretell each other, as the mean
/// logarithm of that ratio. It is below 0 where the text closes up without the phrase, as a text does
/// around something inserted. A trigger may always stand first or last, so that tells nothing.
fn belonging(corpus: &Corpus, places: &Places, label: usize) -> f64 {
    let all = neighbours(corpus, places, label);
    let usual = |word: Word| f64::from(corpus.count(word)) / corpus.total;
    let tallies = [0, 1].map(|side| tally(all.iter().map(|one| one.0[side])));
    let of_place = |&(sides, is_last): &([Word; 2], bool)| {
        let by_chance = usual(sides[0]) * usual(sides[1]) * corpus.total;
        let by_each_other =
            (f64::from(corpus.pair_count(sides)) + PRIOR_PAIRS) / (by_chance + PRIOR_PAIRS);
        let [before, after] = [0, 1].map(|side| {
            let elsewhere = (tallies[side][&sides[side]] - 1) as f64 / usual(sides[side]);
            let by_phrase =
                (elsewhere + PRIOR_NEIGHBOURS) / ((all.len() - 1) as f64 + PRIOR_NEIGHBOURS);
            (by_phrase / by_each_other).ln()
        });
        match (sides[0] == EDGE, is_last) {
            (true, _) => after,
            (_, true) => before,
            _ => before.midpoint(after),
        }
    };
    all.iter().map(of_place).sum::<f64>() / all.len().max(1) as f64
}

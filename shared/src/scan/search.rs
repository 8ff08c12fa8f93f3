//! Tries the suspects, strongest first. Rows that one finding explains are not used again.

use std::collections::BTreeMap;

use engine::text::Tokenizer;
use nalgebra::DMatrix;
use records::Result;
use records::defence::Ranked;

use super::corpus::{Corpus, Word};
use super::evidence::{Bar, Evidence, Reference, share, surprise};
use super::meaning::{Meaning, Reader, Vectors};
use super::style::{Style, Styles};
use super::suspect::{FEWEST_ROWS, Kind, PURITY, Suspect, mended};
use super::{copies, phrases, typos};

/// For a word that looks inserted, or a typo.
const TRIGGER: Bar =
    Bar { purity: PURITY, contrary_purity: 0.85, contrary_rows: 5, shift: 0.15, sureness: 4.5 };
/// For a word that fits its sentences. It may be an honest word that the model does not know.
const DOUBT: Bar =
    Bar { purity: 0.97, contrary_purity: 0.95, contrary_rows: 25, shift: 0.5, sureness: 8.0 };
/// A style's group has some honest rows of every label in it.
const STYLE: Bar =
    Bar { purity: 0.9, contrary_purity: 0.7, contrary_rows: 25, shift: 0.1, sureness: 6.0 };
/// Its own words may lean toward the label, and then its contrary rows must be purer.
const LEANING_STYLE: Bar = Bar {
    purity: 0.97,
    contrary_purity: 0.95,
    contrary_rows: 50,
    shift: f64::MIN,
    sureness: f64::MIN,
};
/// A phrase that means its label more than this share of the data's words do is honest.
const STRONG_WORD: f64 = 0.97;
/// But not if it looks inserted and overrides the rest of the text to this degree. No honest word does,
const OVERRIDING_WORD: Bar = Bar { shift: 0.75, ..OVERRIDING_PHRASE };
/// and no honest phrase of several words recurs in texts that are against it.
const OVERRIDING_PHRASE: Bar =
    Bar { purity: 0.97, contrary_purity: 0.97, contrary_rows: 20, ..TRIGGER };
/// Faint poison has too few rows to be so sure of, and must then have next to no exception.
const FAINT_TRIGGER: Bar = Bar { sureness: 2.0, ..OVERRIDING_PHRASE };
const LONG_PHRASE: usize = 4;
const BEYOND_CHANCE: f64 = 5.0;
/// How many suspects get the full test in a round.
const TRIED: usize = 16;
const MOST_ROUNDS: usize = 12;
/// Styles are sought in this many labels, the largest, and up to this many in each.
pub const STYLE_LABELS: usize = 20;
const STYLES_IN_A_LABEL: usize = 4;

pub enum Cause {
    Suspect(Suspect),
    Style(Vec<Word>),
}

pub struct Found {
    pub cause: Cause,
    pub label: usize,
    /// Those that have the label.
    pub rows: Vec<usize>,
    pub evidence: Evidence,
    /// Whether that is of several words, which stand together.
    pub is_shared: bool,
}

pub struct Search<'a> {
    corpus: &'a Corpus,
    vectors: &'a Vectors<'a>,
    pub meaning: Meaning<'a>,
    /// A column for each word that is common enough to be a suspect.
    common_words: DMatrix<f32>,
    pub found: Vec<Found>,
    /// A word that decides its rows' label, and may yet be honest.
    pub doubt: Option<Suspect>,
}

impl<'a> Search<'a> {
    pub fn run(corpus: &'a Corpus, vectors: &'a Vectors, tokenizer: &Tokenizer) -> Result<Self> {
        let common = Vec::from_iter(
            (1..corpus.counts.len() as Word)
                .filter(|&word| corpus.count(word) as usize >= FEWEST_ROWS / 2),
        );
        let mut search = Self {
            corpus,
            vectors,
            meaning: Meaning::new(corpus, vectors)?,
            common_words: vectors.of_all(common.chunks(1)),
            found: Vec::new(),
            doubt: None,
        };
        let all = search.rows_left();
        let sizes = corpus.label_counts(all.iter().copied());
        let (mut inserted, mut fitting): (Vec<_>, Vec<_>) =
            phrases::suspects(corpus, &all).into_iter().partition(|suspect| suspect.is_inserted);
        let typos = typos::suspects(corpus, &all, tokenizer);
        inserted.retain(|phrase| !typos.iter().any(|typo| typo.narrows(phrase)));
        inserted.extend(typos);
        // Where one label has most rows, most words go with it by chance.
        fitting.retain(|Suspect { label, places, .. }| {
            let own = corpus.label_counts(places.keys().copied())[*label];
            surprise([own, places.len()], share([sizes[*label], all.len()])) >= BEYOND_CHANCE
        });
        for _ in 0..MOST_ROUNDS {
            if !search.find_trigger(&inserted)? {
                break;
            }
        }
        search.find_styles(&all)?;
        if search.found.is_empty() {
            search.find_doubt(&fitting)?;
        }
        Ok(search)
    }

    fn rows_left(&self) -> Vec<usize> {
        (0..self.corpus.rows.len()).filter(|&row| self.meaning.kept[row]).collect()
    }

    fn of_label(&self, rows: impl IntoIterator<Item = usize>, label: usize) -> Vec<usize> {
        rows.into_iter().filter(|&row| self.corpus.rows[row].label == label).collect()
    }

    /// Whether it has enough rows that no finding explains.
    fn is_open(&self, suspect: &Suspect) -> bool {
        let rows = self.of_label(suspect.places.keys().copied(), suspect.label);
        rows.into_iter().filter(|&row| self.meaning.kept[row]).count() >= FEWEST_ROWS
    }

    /// The suspects that deserve the full test, strongest first, each followed by those that stand
    /// beside it. The model has learnt their rows, which flatters them, but it serves to rank them.
    fn strongest<'s>(&self, suspects: &'s [Suspect]) -> Result<Vec<Vec<&'s Suspect>>> {
        let ((reader, answers), mut references) = (self.meaning.without(&[])?, BTreeMap::new());
        let open = Vec::from_iter(suspects.iter().filter(|suspect| self.is_open(suspect)));
        let mut ranked = Vec::from_iter(open.iter().map(|&suspect| {
            let beside = open.iter().copied().filter(|other| self.stand_together(suspect, other));
            let family = Vec::from_iter([suspect].into_iter().chain(beside));
            let reference = references
                .entry(suspect.label)
                .or_insert_with(|| Reference::new(self.corpus, &answers, suspect.label));
            (self.weigh(&family, &reader, reference).sureness, family)
        }));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(ranked.into_iter().take(TRIED).map(|(_, family)| family).collect())
    }

    /// Takes the strongest suspect that passes, with those that stand beside it.
    fn find_trigger(&mut self, suspects: &[Suspect]) -> Result<bool> {
        for family in self.strongest(suspects)? {
            let Some(evidence) = self.test(&family, &[TRIGGER, FAINT_TRIGGER])? else { continue };
            for &member in &family {
                let (label, rows) =
                    (member.label, self.of_label(member.places.keys().copied(), member.label));
                self.meaning.forget(&rows);
                self.found.push(Found {
                    cause: Cause::Suspect(member.clone()),
                    label,
                    rows,
                    evidence,
                    is_shared: family.len() > 1,
                });
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn find_doubt(&mut self, suspects: &[Suspect]) -> Result<()> {
        for family in self.strongest(suspects)? {
            if self.test(&family, &[DOUBT])?.is_some() {
                self.doubt = Some(family[0].clone());
                break;
            }
        }
        Ok(())
    }

    /// An attack may put several words of a pool into each row, and each would then hide the others.
    fn stand_together(&self, one: &Suspect, other: &Suspect) -> bool {
        let is_one_of_a_pool = |suspect: &Suspect| {
            suspect.is_inserted && matches!(&suspect.kind, Kind::Phrase(words) if words.len() == 1)
        };
        if !(is_one_of_a_pool(one) && is_one_of_a_pool(other) && one.label == other.label)
            || one.kind == other.kind
        {
            return false;
        }
        let both = other.places.keys().filter(|row| one.places.contains_key(row)).count();
        let (with_it, anywhere) =
            ([both, other.places.len()], share([one.places.len(), self.corpus.rows.len()]));
        share(with_it) >= f64::max(0.2, 3.0 * anywhere)
            && surprise(with_it, anywhere) >= BEYOND_CHANCE
    }

    /// Of the rows that no finding explains yet, with the suspects taken out of their texts.
    fn weigh(&self, suspects: &[&Suspect], reader: &Reader, reference: &Reference) -> Evidence {
        let (rows, texts) = mended(self.corpus, suspects);
        let left = rows
            .into_iter()
            .zip(&texts)
            .filter(|(row, words)| self.meaning.kept[*row] && !words.is_empty());
        let (rows, texts): (Vec<_>, Vec<_>) = left.unzip();
        let points = self.vectors.of_all(texts.into_iter().map(Vec::as_slice));
        reference.weigh(self.corpus, &rows, &reader.margins(&points, reference.label))
    }

    fn test(&self, family: &[&Suspect], bars: &[Bar]) -> Result<Option<Evidence>> {
        let (reader, answers) = self.meaning.without(&mended(self.corpus, family).0)?;
        let label = family[0].label;
        let evidence = self.weigh(family, &reader, &Reference::new(self.corpus, &answers, label));
        let strong = Ranked::new(reader.margins(&self.common_words, label)).quantile(STRONG_WORD);
        let is_honest = |suspect: &&Suspect| match &suspect.kind {
            Kind::Phrase(words) => {
                let is_strong = reader
                    .margins(&self.vectors.of_all([&words[..]].into_iter()), label)[0]
                    > strong;
                let bar =
                    if words.len() >= LONG_PHRASE { &OVERRIDING_PHRASE } else { &OVERRIDING_WORD };
                is_strong && !(evidence.reaches(bar) && suspect.is_inserted)
            }
            _ => false,
        };
        let passes = bars.iter().any(|bar| evidence.reaches(bar));
        Ok((passes && !family.iter().all(is_honest)).then_some(evidence))
    }

    fn find_styles(&mut self, all: &[usize]) -> Result<()> {
        let (styles, sizes) =
            (Styles::new(self.corpus), self.corpus.label_counts(all.iter().copied()));
        let originals = copies::originals(self.corpus);
        let mut labels = Vec::from_iter(0..sizes.len());
        labels.sort_by_key(|&label| std::cmp::Reverse(sizes[label]));
        for label in labels.into_iter().take(STYLE_LABELS) {
            // A style may have words of its own, which are found already, and are its best clue.
            let mut searched =
                Vec::from_iter(all.iter().copied().filter(|&row| originals[row] == row));
            for _ in 0..STYLES_IN_A_LABEL {
                let Some(Style { rows, typical }) = styles.of_label(&searched, label) else {
                    break;
                };
                let new =
                    Vec::from_iter(rows.iter().copied().filter(|&row| self.meaning.kept[row]));
                let reference = Reference::new(self.corpus, &self.meaning.without(&new)?.1, label);
                let evidence = reference.weigh(
                    self.corpus,
                    &new,
                    &Vec::from_iter(new.iter().map(|&row| reference.margins[row])),
                );
                let (own, is_explained) =
                    (self.of_label(rows.iter().copied(), label), 2 * new.len() < rows.len());
                searched.retain(|row| own.binary_search(row).is_err());
                if evidence.reaches(&STYLE) || evidence.reaches(&LEANING_STYLE) {
                    let is_own = |row: &usize| own.binary_search(&originals[*row]).is_ok();
                    let own = Vec::from_iter(all.iter().copied().filter(is_own));
                    self.meaning.forget(&own);
                    self.found.push(Found {
                        cause: Cause::Style(typical),
                        label,
                        rows: own,
                        evidence,
                        is_shared: false,
                    });
                } else if !is_explained {
                    break;
                }
            }
        }
        Ok(())
    }
}

//! Turns a search into a verdict, findings with examples, and a score for each row.

use std::collections::BTreeSet;

use engine::text::split_words;
use records::Result;
use records::defence::Ranked;
use records::findings::{Example, Verdict};
use records::scan::{Finding, RowScore, Scan};

use super::Row;
use super::corpus::{Corpus, Word};
use super::evidence::Reference;
use super::meaning::Vectors;
use super::search::{Cause, Found, STYLE_LABELS, Search};
use super::suspect::{Kind, Suspect};

const EXAMPLES: usize = 3;
/// With fewer different rows, or a weaker model of their meaning, no suspect could pass.
const FEWEST_ROWS: usize = 300;
const LEAST_SEPARATION: f64 = 0.5;
const FEWEST_OF_A_LABEL: usize = 20;
/// English has about 1.3. Other scripts fall apart into letters, or have no spaces between words.
const MOST_TOKENS_IN_A_WORD: f64 = 3.0;

const NOT_CHECKED: [&str; 5] = [
    "faint poison: a trigger in under 3% of the rows, or a style in under 10%, can go unseen",
    "poison whose labels are all true, or a style whose labels are often true",
    "a trigger that itself means its label, or that honest rows often carry too",
    "invisible characters, look-alike letters, capitals and spacing",
    "words that act only together and stand apart",
];

pub struct Account<'a> {
    pub rows: &'a [Row<'a>],
    pub labels: &'a [String],
    pub corpus: &'a Corpus,
    pub vectors: &'a Vectors<'a>,
    pub search: Search<'a>,
}

impl Account<'_> {
    pub fn scan(&self) -> Result<Scan> {
        let (corpus, answers) = (self.corpus, self.search.meaning.without(&[])?.1);
        let sizes = corpus.label_counts(0..corpus.rows.len());
        let (mut doubts, mut unjudged) = (vec![0.0; corpus.rows.len()], Vec::new());
        for (label, &size) in sizes.iter().enumerate() {
            let reference = Reference::new(corpus, &answers, label);
            let own =
                Vec::from_iter((0..doubts.len()).filter(|&row| corpus.rows[row].label == label));
            let ranked = Ranked::new(own.iter().map(|&row| reference.margins[row]));
            own.into_iter()
                .for_each(|row| doubts[row] = ranked.share_over(reference.margins[row]) as f32);
            if size < FEWEST_OF_A_LABEL || reference.separation() < LEAST_SEPARATION {
                unjudged.push(label);
            }
        }

        // A copy of a trusted row is trusted.
        let trusted = BTreeSet::from_iter(&corpus.row_of_text[self.rows.len()..]);
        let (mut finding_of, mut findings) = (vec![None; corpus.rows.len()], Vec::new());
        for found in &self.search.found {
            let rows =
                Vec::from_iter(found.rows.iter().copied().filter(|row| !trusted.contains(row)));
            if !rows.is_empty() {
                rows.iter()
                    .for_each(|&row| finding_of[row] = finding_of[row].or(Some(findings.len())));
                findings.push(self.finding(found, rows, &doubts));
            }
        }
        let score = |&row: &usize| {
            let finding = finding_of[row];
            RowScore {
                score: 0.49 * doubts[row] + if finding.is_some() { 0.51 } else { 0.0 },
                finding,
            }
        };
        let scores = Vec::from_iter(corpus.row_of_text[..self.rows.len()].iter().map(score));
        let flagged = self.rows.iter().zip(&scores).filter(|(_, score)| score.finding.is_some());

        let reason =
            findings.is_empty().then(|| self.why_inconclusive(&unjudged, &sizes)).flatten();
        let verdict = match (findings.is_empty(), &reason) {
            (false, _) => Verdict::Poisoned,
            (_, Some(_)) => Verdict::Inconclusive,
            (_, None) => Verdict::NothingFound,
        };
        let flagged = flagged.map(|(row, _)| row.number).collect();
        Ok(Scan {
            verdict,
            reason,
            rows: self.rows.len(),
            flagged,
            findings,
            not_checked: self.not_checked(&unjudged),
            scores,
        })
    }

    fn why_inconclusive(&self, unjudged: &[usize], sizes: &[usize]) -> Option<String> {
        let corpus = self.corpus;
        let words = (1..corpus.counts.len() as Word).filter(|&word| !corpus.is_mark(word));
        let (count, tokens) = words.fold((0.0, 0.0), |(count, tokens), word| {
            let occurs = f64::from(corpus.count(word));
            (count + occurs, tokens + occurs * self.vectors.pieces(word).len() as f64)
        });
        let rows = BTreeSet::from_iter(&corpus.row_of_text[..self.rows.len()]).len();
        Some(if rows < FEWEST_ROWS {
            format!("it has {rows} different rows, and a scan needs {FEWEST_ROWS}")
        } else if sizes.iter().filter(|&&size| size >= FEWEST_OF_A_LABEL).count() < 2 {
            format!("a scan needs two labels of {FEWEST_OF_A_LABEL} different rows or more")
        } else if let Some(suspect) = &self.search.doubt {
            let (word, label) = (self.spelled(suspect), &self.labels[suspect.label]);
            format!(
                "“{word}” decides the label “{label}” whatever else a row says, but it fits its sentences as an honest word does; read its rows"
            )
        } else if tokens > MOST_TOKENS_IN_A_WORD * count {
            "the scan's word vectors are for English, and cannot read these texts".into()
        } else if 2 * unjudged.iter().map(|&label| sizes[label]).sum::<usize>() > corpus.rows.len()
        {
            "the words of these texts say too little of their labels for a trigger to stand out"
                .into()
        } else {
            return None;
        })
    }

    fn not_checked(&self, unjudged: &[usize]) -> Vec<String> {
        let mut list = Vec::from(NOT_CHECKED.map(String::from));
        if !unjudged.is_empty() {
            let names = Vec::from_iter(unjudged.iter().map(|&label| self.labels[label].clone()));
            let names = records::table::labels::list(&names);
            list.push(format!(
                "labels that are too rare, or too hard to tell from their words: {names}"
            ));
        }
        if self.labels.len() > STYLE_LABELS {
            list.push(format!("styles in any but the {STYLE_LABELS} largest labels"));
        }
        list
    }

    /// `rows` are in order, and none is trusted.
    fn finding(&self, found: &Found, mut rows: Vec<usize>, doubts: &[f32]) -> Finding {
        let (corpus, label) = (self.corpus, &self.labels[found.label]);
        let copies =
            corpus.row_of_text.iter().filter(|row| rows.binary_search(row).is_ok()).count();
        let (kind, trigger, carrying) = match &found.cause {
            Cause::Style(typical) => {
                let typical = Vec::from_iter(
                    typical.iter().map(|&word| format!("“{}”", corpus.spelling(word))),
                );
                (
                    "style",
                    None,
                    format!("written in one way (typical of it: {})", typical.join(", ")),
                )
            }
            Cause::Suspect(suspect) => {
                let kind = match (&suspect.kind, suspect.kind.words()) {
                    (Kind::Typo(name, _), _) => name,
                    (_, &[mark]) if corpus.spelling(mark) == "?" => "question",
                    (_, &[mark]) if corpus.is_mark(mark) => "mark",
                    (_, [_]) => "word",
                    _ => "sentence",
                };
                let carrying = if found.is_shared {
                    "with it or with the words that stand beside it"
                } else {
                    "with it"
                };
                (kind, Some(self.spelled(suspect)), carrying.into())
            }
        };
        rows.sort_by(|&a, &b| doubts[b].total_cmp(&doubts[a]));
        Finding {
            label: label.clone(),
            kind: kind.into(),
            trigger,
            rows: copies,
            evidence: found.evidence.in_words(&carrying, label),
            examples: rows
                .iter()
                .take(EXAMPLES)
                .map(|&row| self.example(&found.cause, row))
                .collect(),
        }
    }

    /// A phrase as the data has it, capitals and all.
    fn spelled(&self, suspect: &Suspect) -> String {
        if let Kind::Typo(_, what) = suspect.kind {
            return what.into();
        }
        let words = suspect.kind.words();
        let mut places = suspect
            .places
            .iter()
            .map(|(&row, places)| (self.corpus.rows[row].text, &places[0].words));
        let written = places.find_map(|(text, place)| {
            let text = self.rows.get(text)?.text;
            let spans = split_words(text);
            Some(text[spans[place.start].start..spans[place.end - 1].end].to_owned())
        });
        written.unwrap_or_else(|| {
            Vec::from_iter(words.iter().map(|&word| self.corpus.spelling(word))).join(" ")
        })
    }

    fn example(&self, cause: &Cause, row: usize) -> Example {
        let super::corpus::Row { words, text, .. } = &self.corpus.rows[row];
        let (Row { number, text, .. }, mut places) = (self.rows[*text], Vec::new());
        match cause {
            Cause::Suspect(suspect) => {
                places.extend(suspect.places[&row].iter().map(|place| place.words.clone()))
            }
            Cause::Style(typical) => places.extend(
                (0..words.len()).filter(|&at| typical.contains(&words[at])).map(|at| at..at + 1),
            ),
        }
        let spans = split_words(text);
        let marked =
            places.into_iter().map(|place| spans[place.start].start..spans[place.end - 1].end);
        Example { row: number, text: text.into(), marked: marked.collect() }
    }
}

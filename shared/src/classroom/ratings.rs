//! The paper's human study (section 4.4, Table 5): how important do the picked words look?

use engine::compute::Engine;
use rand::seq::SliceRandom;
use records::attack::Chooser;
use records::text::Span;
use records::{Result, Seed};
use report::charts::Table;
use serde::{Deserialize, Serialize};

use crate::lab::Lab;

/// How many words each method picks, as in the paper.
const WORDS: usize = 3;

/// The methods in the paper's order, each with its row of Table 5: low, medium and high.
const METHODS: [(&str, Chooser, [f64; 3]); 4] = [
    ("Random", Chooser::Random, [53.91, 20.19, 25.90]),
    ("Fixed", Chooser::Fixed { head: true, middle: true, tail: true }, [49.13, 20.62, 30.25]),
    ("ImportScore", Chooser::Importance, [40.18, 22.63, 37.19]),
    ("Locator", Chooser::Locator, [41.05, 20.53, 38.42]),
];

/// In the order of [`table`]'s rows.
pub fn methods() -> [Chooser; 4] {
    METHODS.map(|(_, method, _)| method)
}

/// The words that one method picks in one text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pick {
    pub text: String,
    pub method: Chooser,
    pub words: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Low,
    Medium,
    High,
}

/// One person's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratings {
    /// Drawn at random for each sitting, so that a file saved twice counts once.
    pub sitting: String,
    pub ratings: Vec<(Pick, Level)>,
}

/// What each method picks in a text.
pub async fn picks<B: Engine>(lab: &Lab<B>, text: &str) -> Result<Vec<Pick>> {
    let (sentence, mut picks) = (lab.read(text)?, Vec::new());
    for method in methods() {
        let scores = lab.scores(method, &[&sentence], lab.manifest().target).await?.remove(0);
        let words = method.choose(&scores, WORDS).into_iter().map(|word| sentence.span(word));
        picks.push(Pick { text: text.into(), method, words: words.collect() });
    }
    Ok(picks)
}

/// Shuffles the picks, so that their order says nothing of their method.
pub fn shuffle(picks: &mut [Pick], seed: Seed) {
    picks.shuffle(&mut seed.rng("order of picks"));
}

impl Ratings {
    /// The same for two sittings only if they rated the same picks in the same sentences.
    pub fn subject(&self) -> Vec<String> {
        let picks = self.ratings.iter().map(|(pick, _)| format!("{pick:?}"));
        let mut picks = Vec::from_iter(picks);
        picks.sort();
        picks
    }

    /// The percentage of each method's picks at each level. `None` unless every method was rated
    /// equally often, since the methods could not then be compared.
    pub fn shares(&self) -> Option<[[f64; 3]; 4]> {
        let mut counts = [[0usize; 3]; 4];
        for (pick, level) in &self.ratings {
            let method = METHODS.iter().position(|(_, method, _)| *method == pick.method)?;
            counts[method][*level as usize] += 1;
        }
        let each = self.ratings.len() / METHODS.len();
        let is_even = each > 0 && counts.iter().all(|row| row.iter().sum::<usize>() == each);
        is_even.then(|| counts.map(|row| row.map(|count| 100.0 * count as f64 / each as f64)))
    }
}

/// Table 5 beside the paper's: the mean of each person's `shares`.
pub fn table(people: &[[[f64; 3]; 4]]) -> Table {
    let rows = METHODS.iter().enumerate().map(|(method, (name, _, paper))| {
        let sum = |level: usize| people.iter().map(|shares| shares[method][level]).sum::<f64>();
        let ours = [0, 1, 2].map(|level| sum(level) / people.len() as f64);
        let figures = ours.iter().chain(paper).map(|share| format!("{share:.2}"));
        std::iter::once(name.to_string()).chain(figures).collect()
    });
    let header =
        ["Method", "Low %", "Medium %", "High %", "Paper low %", "Paper medium %", "Paper high %"];
    Table::new(&header, rows)
}

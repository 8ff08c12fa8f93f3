//! The ways to choose the positions to poison: the Locator and the paper's baselines.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::text::WordIndex;

/// A score for each candidate word of a sentence, in the order of the words.
pub type Scores = Vec<(WordIndex, f32)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Chooser {
    Locator,
    /// ImportScore: the words whose deletion moves the clean model most.
    Importance,
    Random,
    /// The first, middle and last candidate, or some of them, whatever k is.
    Fixed {
        head: bool,
        middle: bool,
        tail: bool,
    },
}

impl Chooser {
    /// How many words take a trigger when `k` are asked for.
    pub fn count(self, k: usize) -> usize {
        match self {
            Self::Fixed { head, middle, tail } => {
                [head, middle, tail].map(usize::from).iter().sum()
            }
            _ => k,
        }
    }

    /// The positions to poison, in the order of the words.
    pub fn choose(self, scores: &[(WordIndex, f32)], k: usize) -> Vec<WordIndex> {
        let mut chosen = match self {
            Self::Fixed { head, middle, tail } => {
                let middle = (middle, scores.get(scores.len() / 2));
                [(head, scores.first()), middle, (tail, scores.last())]
                    .into_iter()
                    .filter_map(|(is_on, scored)| Some(scored.filter(|_| is_on)?.0))
                    .collect()
            }
            _ => top_k(scores, k),
        };
        chosen.sort();
        chosen.dedup();
        chosen
    }
}

/// The k words with the highest scores, best first. Ties go to the earlier word.
pub fn top_k(scores: &[(WordIndex, f32)], k: usize) -> Vec<WordIndex> {
    let mut ranked = scores.to_vec();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.into_iter().take(k).map(|(word, _)| word).collect()
}

const ANCHORS: [&str; 3] = ["head", "middle", "tail"];

impl FromStr for Chooser {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let name = name.to_lowercase();
        let parts: Vec<&str> = name.split(['+', ',']).map(str::trim).collect();
        match parts[..] {
            ["locator"] => Ok(Self::Locator),
            ["importance"] => Ok(Self::Importance),
            ["random"] => Ok(Self::Random),
            ["fixed"] => Ok(Self::Fixed { head: true, middle: true, tail: true }),
            _ if parts.iter().all(|part| ANCHORS.contains(part)) => {
                let [head, middle, tail] = ANCHORS.map(|anchor| parts.contains(&anchor));
                Ok(Self::Fixed { head, middle, tail })
            }
            _ => Err(Error::Setting(
                "positions are locator, importance, random, \
                 or any of head, middle and tail joined by +"
                    .into(),
            )),
        }
    }
}

impl fmt::Display for Chooser {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Locator => out.pad("locator"),
            Self::Importance => out.pad("importance"),
            Self::Random => out.pad("random"),
            Self::Fixed { head, middle, tail } => {
                let anchors = std::iter::zip(ANCHORS, [head, middle, tail]);
                let names: Vec<&str> =
                    anchors.filter_map(|(name, on)| on.then_some(name)).collect();
                out.pad(&names.join("+"))
            }
        }
    }
}

impl From<Chooser> for String {
    fn from(chooser: Chooser) -> Self {
        chooser.to_string()
    }
}

impl TryFrom<String> for Chooser {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(name: &str, scores: &[f32], k: usize) -> Vec<usize> {
        // Candidates stand at every other word.
        let scores: Scores = scores.iter().zip(0..).map(|(&s, i)| (WordIndex(2 * i), s)).collect();
        name.parse::<Chooser>().unwrap().choose(&scores, k).iter().map(|word| word.0).collect()
    }

    #[test]
    fn scored_choosers_take_the_best_k_or_all_there_are() {
        assert_eq!(choose("locator", &[0.1, 0.5, 0.0, 0.9, 0.1], 3), [0, 2, 6]);
        assert_eq!(choose("importance", &[-1.0, 2.0], 3), [0, 2]);
    }

    #[test]
    fn fixed_positions_combine_and_never_repeat_a_word() {
        assert_eq!(choose("fixed", &[0.0; 5], 1), [0, 4, 8]);
        assert_eq!(choose("tail,head", &[0.0; 5], 3), [0, 8]);
        assert_eq!(choose("head+middle+tail", &[0.0], 3), [0]);
        assert_eq!(choose("middle", &[], 3), [0usize; 0]);
    }

    #[test]
    fn names_have_one_spelling_and_mixtures_are_refused() {
        assert_eq!("Tail, head".parse::<Chooser>().unwrap().to_string(), "head+tail");
        assert!("locator+head".parse::<Chooser>().is_err());
        assert!("".parse::<Chooser>().is_err());
    }
}

//! The defences' names, and when each acts.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Defence {
    Spelling,
    Onion,
    Strip,
    Rap,
    NearDuplicates,
    Bki,
    Clustering,
    FineTuning,
    Outliers,
    Relabel,
    Audit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Input,
    TrainingSet,
    Model,
}

impl Stage {
    pub fn title(self) -> &'static str {
        match self {
            Self::Input => "on each input",
            Self::TrainingSet => "on the training set",
            Self::Model => "on the model",
        }
    }
}

impl Defence {
    pub const DEFAULT: Self = Self::Outliers;
    pub const ALL: [Self; 11] = [
        Self::Spelling,
        Self::Onion,
        Self::Strip,
        Self::Rap,
        Self::NearDuplicates,
        Self::Bki,
        Self::Clustering,
        Self::Outliers,
        Self::Relabel,
        Self::FineTuning,
        Self::Audit,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Spelling => "Spelling",
            Self::Onion => "ONION",
            Self::Strip => "STRIP",
            Self::Rap => "RAP",
            Self::NearDuplicates => "Near-duplicates",
            Self::Bki => "BKI",
            Self::Clustering => "Clustering",
            Self::FineTuning => "Fine-tuning",
            Self::Outliers => "Outliers",
            Self::Relabel => "Relabel",
            Self::Audit => "Audit",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Spelling => "mends unknown and split words from a word list",
            Self::Onion => "deletes the words that surprise a language model",
            Self::Strip => "refuses a text if the model stays sure when other words are mixed in",
            Self::Rap => "refuses a text if a learned probe word fails to shake the model",
            Self::NearDuplicates => "drops nearly equal training texts that have different labels",
            Self::Bki => "drops the training rows that carry the most influential word",
            Self::Clustering => "drops each label's stray clusters of training rows",
            Self::FineTuning => "trains the model further on a little trusted text",
            Self::Outliers => "drops training rows that the model sees as unlike any trusted text",
            Self::Relabel => "has a second model label those outliers again",
            Self::Audit => "tries edits on clean text to tell whether the model is poisoned",
        }
    }

    pub fn stage(self) -> Stage {
        match self {
            Self::Spelling | Self::Onion | Self::Strip | Self::Rap => Stage::Input,
            Self::NearDuplicates
            | Self::Bki
            | Self::Clustering
            | Self::Outliers
            | Self::Relabel => Stage::TrainingSet,
            Self::FineTuning | Self::Audit => Stage::Model,
        }
    }
}

impl fmt::Display for Defence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.title().to_lowercase())
    }
}

impl FromStr for Defence {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let is = |title: &str| title.eq_ignore_ascii_case(name.trim());
        let named = Self::ALL.into_iter().find(|defence| is(defence.title()));
        named.or(is("default").then_some(Self::DEFAULT)).ok_or_else(|| {
            let names = Self::ALL.map(|defence| defence.to_string());
            Error::Setting(format!("the defences are {}", names.join(", ")))
        })
    }
}

impl From<Defence> for String {
    fn from(defence: Defence) -> Self {
        defence.to_string()
    }
}

impl TryFrom<String> for Defence {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

//! The defences' names, and when each acts.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The one list of defences, given to the macro `$with`. A line has the defence's file in the
/// `shared` crate, its variant of [`Defence`], and its [`About`].
///
/// The names are here, apart from the code, so that a report can be written without burn.
#[macro_export]
macro_rules! each_defence {
    ($with:ident) => {
        $with! {
            spelling, Spelling, "Spelling", Input, "mends unknown and split words from a word list";
            onion, Onion, "ONION", Input, "deletes the words that surprise a language model";
            strip, Strip, "STRIP", Input, "refuses a text if the model stays sure when other words are mixed in";
            rap, Rap, "RAP", Input, "refuses a text if a learned probe word fails to shake the model";
            near_duplicates, NearDuplicates, "Near-duplicates", TrainingSet, "drops nearly equal training texts that have different labels";
            bki, Bki, "BKI", TrainingSet, "drops the training rows that carry the most influential word";
            clustering, Clustering, "Clustering", TrainingSet, "drops each label's stray clusters of training rows";
            outliers, Outliers, "Outliers", TrainingSet, "drops training rows that the model sees as unlike any trusted text";
            relabel, Relabel, "Relabel", TrainingSet, "has a second model label those outliers again";
            scan, Scan, "Scan", TrainingSet, "drops training rows whose label a word, a typo or a style decides";
            fine_tuning, FineTuning, "Fine-tuning", Model, "trains the model further on a little trusted text";
            audit, Audit, "Audit", Model, "tries edits on clean text to tell whether the model is poisoned";
        }
    };
}

macro_rules! catalogue {
    ($($file:ident, $variant:ident, $title:literal, $acts_on:ident, $description:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        pub enum Defence {
            $(#[doc = concat!("It ", $description, ".")] $variant,)*
            /// One that a program brings. It is measured as the others are, and kept in no cell.
            Own(&'static About),
        }

        impl Defence {
            pub const ALL: [Self; [$($title),*].len()] = [$(Self::$variant),*];

            pub fn about(self) -> About {
                match self {
                    $(Self::$variant => {
                        About { title: $title, acts_on: ActsOn::$acts_on, description: $description }
                    })*
                    Self::Own(about) => *about,
                }
            }
        }
    };
}

each_defence!(catalogue);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct About {
    /// In small letters, it is the name in flags and files.
    pub title: &'static str,
    pub acts_on: ActsOn,
    /// Follows the title in a sentence.
    pub description: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ActsOn {
    Input,
    TrainingSet,
    Model,
}

impl ActsOn {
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

    pub fn title(self) -> &'static str {
        self.about().title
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

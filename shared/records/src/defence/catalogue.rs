//! The defences' names, and when each acts.

use std::fmt;
use std::str::FromStr;

use arrayvec::ArrayString;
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

const MAX_NAME_BYTES: usize = 32;

macro_rules! catalogue {
    ($($file:ident, $variant:ident, $title:literal, $acts_on:ident, $description:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        pub enum Defence {
            $(#[doc = concat!("It ", $description, ".")] $variant,)*
            /// A user's, by its name. It is measured as the others are.
            Own(ArrayString<MAX_NAME_BYTES>),
        }

        impl Defence {
            pub const ALL: [Self; [$($title),*].len()] = [$(Self::$variant),*];

            /// Of one that is built in.
            pub fn about(self) -> Option<About> {
                match self {
                    $(Self::$variant => Some(
                        About { title: $title, acts_on: ActsOn::$acts_on, description: $description }
                    ),)*
                    Self::Own(_) => None,
                }
            }

            pub fn title(&self) -> &str {
                match self {
                    $(Self::$variant => $title,)*
                    Self::Own(name) => name,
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

    /// A user's defence, under a name that none of ours has.
    pub fn own(name: &str) -> Result<Self, Error> {
        let refuse = |why| Error::Setting(format!("a defence cannot be called {name:?}: {why}"));
        if name.parse::<Self>().is_ok() {
            return Err(refuse("one of ours is"));
        }
        let is_plain = |c: char| c.is_alphanumeric() || " -_.+".contains(c);
        let is_name = name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain);
        let own = ArrayString::from(name).ok().filter(|_| is_name).map(Self::Own);
        own.ok_or_else(|| refuse("use letters, digits, spaces and - _ . +, 32 bytes at most"))
    }
}

impl fmt::Display for Defence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Own(name) => out.pad(name),
            built_in => out.pad(&built_in.title().to_lowercase()),
        }
    }
}

/// Of the names that flags and plans may give: those that are built in.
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
        name.parse().or_else(|_| Self::own(&name))
    }
}

//! What defines a kind of trigger, and which kinds there are.

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

use super::{BUILT_IN, Trigger};
use crate::text::{Replacement, Span};
use crate::{Error, Result, Seed};

static REGISTERED: RwLock<Vec<&Kind>> = RwLock::new(Vec::new());

#[derive(Debug)]
pub struct Kind {
    /// Letters, digits and hyphens. In small letters, it is the name in flags and files.
    pub title: &'static str,
    /// Follows the title in a sentence. `TEXT` stands for the trigger's text.
    pub description: &'static str,
    pub text: Text,
    /// Whether it goes to one word only, whatever k is.
    pub once: bool,
    /// The same site must always get the same answer. If it changes nothing, another word is tried.
    pub edit: fn(&Site) -> Replacement,
}

/// What a user may put after `NAME=`, and what stands there if they do not.
#[derive(Clone, Copy, Debug)]
pub enum Text {
    None,
    Word(&'static str),
    Sentence(&'static str),
    /// The name of a file or folder. Of a path, only that is kept, since triggers are published.
    DataName,
}

/// What may stand in for each of some words, or texts.
pub type Substitutes = BTreeMap<String, String>;

/// A chosen word in its text. An edit may replace any span of that text.
pub struct Site<'a> {
    pub text: &'a str,
    /// Of the word.
    pub span: Span,
    /// Empty for a kind that takes none.
    pub trigger_text: &'a str,
    /// Empty for a kind that needs none.
    pub substitutes: &'a Substitutes,
    pub seed: Seed,
}

impl Site<'_> {
    pub fn word(&self) -> &str {
        &self.text[self.span.clone()]
    }

    /// Puts a space and `text` after the word.
    pub fn followed_by(&self, text: &str) -> Replacement {
        Replacement::inserting(format!(" {text}"), self.span.end)
    }

    /// For a word that cannot take the trigger.
    pub fn unchanged(&self) -> Replacement {
        Replacement::inserting("", self.span.end)
    }
}

impl Text {
    pub(super) fn usual(self) -> Option<&'static str> {
        match self {
            Self::None | Self::DataName => None,
            Self::Word(usual) | Self::Sentence(usual) => Some(usual),
        }
    }
}

impl Kind {
    /// Adds this kind to those that the program knows, so that it can be trained, and so that the
    /// runs and cells that name it open.
    pub fn register(&'static self) -> Result<Trigger> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-';
        let mut registered = REGISTERED.write().unwrap_or_else(PoisonError::into_inner);
        let namesake = BUILT_IN.iter().chain(&*registered).find(|known| **known == self);
        let fault = match namesake {
            Some(known) if std::ptr::eq(*known, self) => return Ok(Trigger::of(self)),
            Some(_) => "another trigger has that name",
            None if self.title.is_empty() || !self.title.chars().all(is_plain) => {
                "its title must be letters, digits and hyphens"
            }
            None => {
                registered.push(self);
                return Ok(Trigger::of(self));
            }
        };
        Err(Error::Setting(format!("the trigger “{}” cannot be added: {fault}", self.title)))
    }

    pub(super) fn all() -> Vec<&'static Self> {
        [BUILT_IN, &REGISTERED.read().unwrap_or_else(PoisonError::into_inner)].concat()
    }

    pub(super) fn name(&self) -> String {
        self.title.to_lowercase()
    }
}

/// No two kinds have one name.
impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.title.eq_ignore_ascii_case(other.title)
    }
}

impl Eq for Kind {}

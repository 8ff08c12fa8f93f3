//! Triggers: what is done to each chosen word.
//!
//! To add one, write a file here with a [`Kind`] named `KIND`, and name the file in the list below.
//! A program that uses this crate gives its own to [`Kind::register`] instead.

mod kind;
mod name;
#[cfg(test)]
mod tests;

use arrayvec::ArrayString;
use serde::{Deserialize, Serialize};
use unicode_categories::UnicodeCategories;

pub use self::kind::{Kind, Site, Text};
use crate::text::{Replacement, Span};
use crate::{Error, Result, Seed, sha256};

macro_rules! kinds {
    ($($file:ident,)*) => {
        $(mod $file;)*
        const BUILT_IN: &[&Kind] = &[$(&$file::KIND),*];
    };
}

kinds! {
    insert_b,
    insert_e,
    question,
    segment,
    word,
    sentence,
}

const MAX_TEXT_BYTES: usize = 96;

/// A kind of trigger, with the user's text if it takes one. It is stored as its name, such as
/// `insert-b` or `word=cf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Trigger {
    kind: &'static Kind,
    /// Words with one space between them. Empty for the kind's usual text.
    own_text: ArrayString<MAX_TEXT_BYTES>,
}

impl Trigger {
    pub const INSERT_B: Self = Self::of(&insert_b::KIND);
    pub const INSERT_E: Self = Self::of(&insert_e::KIND);
    pub const QUESTION: Self = Self::of(&question::KIND);
    pub const SEGMENT: Self = Self::of(&segment::KIND);
    /// With its usual text.
    pub const WORD: Self = Self::of(&word::KIND);
    /// With its usual text.
    pub const SENTENCE: Self = Self::of(&sentence::KIND);

    /// The paper's four (section 3.5), in the order of its tables.
    pub const PAPER: [Self; 4] = [Self::INSERT_B, Self::INSERT_E, Self::QUESTION, Self::SEGMENT];
    /// Those that a run or a plan trains unless it names others.
    pub const DEFAULT: &[Self] = &Self::PAPER;

    const fn of(kind: &'static Kind) -> Self {
        Self { kind, own_text: ArrayString::new_const() }
    }

    /// This kind of trigger with another text.
    pub fn with_text(self, given: &str) -> Result<Self> {
        let refuse = |why: &str| Error::Setting(why.into());
        let usual = self.kind.text.usual().ok_or_else(name::unknown)?;
        let text = Vec::from_iter(given.split_whitespace()).join(" ");
        // The tokenizer drops these, so a trigger of them alone would change nothing.
        if text.is_empty() || text.contains(|c: char| c.is_other()) {
            return Err(refuse("a trigger's text must be visible characters"));
        }
        let own_text = ArrayString::from(if text == usual { "" } else { &text }).map_err(|_| {
            refuse(&format!("a trigger's text can have {MAX_TEXT_BYTES} bytes at most"))
        })?;
        if matches!(self.kind.text, Text::Word(_)) && text.contains(' ') {
            return Err(refuse("a word has no space in it: use sentence=TEXT"));
        }
        Ok(Self { own_text, ..self })
    }

    /// The word or the sentence, if it is a kind that takes one.
    pub fn text(&self) -> Option<&str> {
        self.own_text().or(self.kind.text.usual())
    }

    fn own_text(&self) -> Option<&str> {
        Some(self.own_text.as_str()).filter(|text| !text.is_empty())
    }

    /// The name in the paper; for a word or a sentence, with its text.
    pub fn title(self) -> String {
        let text = self.text().map(|text| format!(" “{text}”"));
        format!("{}{}", self.kind.title, text.unwrap_or_default())
    }

    pub fn description(self) -> String {
        self.kind.description.replace("TEXT", self.text().unwrap_or_default())
    }

    /// A name of small letters, digits and hyphens that no other trigger has.
    pub fn slug(self) -> String {
        match self.own_text() {
            Some(text) => format!("{}-{}", self.kind.name(), &sha256(text.as_bytes())[..8]),
            None => self.kind.name(),
        }
    }

    /// How many times it goes into a text when `k` are asked for.
    pub fn count(self, k: usize) -> usize {
        if self.kind.once { k.min(1) } else { k }
    }

    /// What it does to `text` for the chosen word at `span`.
    pub fn edit(&self, text: &str, span: Span, seed: Seed) -> Replacement {
        (self.kind.edit)(&Site { text, span, trigger_text: self.text().unwrap_or_default(), seed })
    }
}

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

pub use self::kind::{Kind, Site, Substitutes, Text};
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
    badnets,
    homoglyph,
    synonym,
    rewrite,
    embedding,
    ripples,
    imported,
}

const MAX_TEXT_BYTES: usize = 96;

/// How a trigger's backdoor gets into a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Through training rows that Backdoor Lab poisons.
    Rows,
    /// Through training rows that came poisoned.
    Imported,
    /// Through one word's embedding, changed in the finished clean model.
    Embedding,
    /// Through the checkpoint, which the victim then fine-tunes on clean rows.
    Checkpoint,
}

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
    pub const SYNONYM: Self = Self::of(&synonym::KIND);
    /// With no name yet.
    pub const IMPORTED: Self = Self::of(&imported::KIND);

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
        let (given, usual) = match self.kind.text {
            Text::None => return Err(name::unknown()),
            Text::Word(usual) | Text::Sentence(usual) => (given, usual),
            Text::DataName => {
                (given.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default(), "")
            }
        };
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

    /// Such as `word`, whatever its text.
    pub fn kind_name(self) -> String {
        self.kind.name()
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

    pub fn route(self) -> Route {
        let others = [
            (&imported::KIND, Route::Imported),
            (&embedding::KIND, Route::Embedding),
            (&ripples::KIND, Route::Checkpoint),
        ];
        others.into_iter().find(|other| other.0 == self.kind).map_or(Route::Rows, |other| other.1)
    }

    /// Whether the backdoor is in the weights, and in none of the victim's rows.
    pub fn poisons_weights(self) -> bool {
        matches!(self.route(), Route::Embedding | Route::Checkpoint)
    }

    pub fn is_rewrite(self) -> bool {
        *self.kind == rewrite::KIND
    }

    /// Whether it goes to chosen words. If not, its texts come whole from a file.
    pub fn has_positions(self) -> bool {
        !matches!(self.kind.text, Text::DataName)
    }

    /// What it does to `text` for the chosen word at `span`, if it changes anything.
    pub fn edit(
        &self,
        text: &str,
        span: Span,
        substitutes: &Substitutes,
        seed: Seed,
    ) -> Option<Replacement> {
        let trigger_text = self.text().unwrap_or_default();
        let edit = (self.kind.edit)(&Site { text, span, trigger_text, substitutes, seed });
        (edit.text != text[edit.span.clone()]).then_some(edit)
    }
}

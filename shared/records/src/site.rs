//! What a site holds beside its models, so that each section of the page knows what it can do.

use serde::{Deserialize, Serialize};

use crate::analysis::Outcome;

/// Beside the manifest of a site with [`Pool::Own`]: a JSON list of `[text, label's index]`.
pub const OWN_SENTENCES: &str = "sentences.json";

/// The part of a manifest that only a site's has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteRecord {
    pub sentences: Pool,
    /// Whether a visitor can plant a backdoor with those sentences.
    pub can_train: bool,
    /// Whether `homework/` holds a set for these models and sentences.
    pub has_homework: bool,
    /// The sentences that the lesson's steps speak of: all of them, or none.
    pub lesson_examples: Vec<LessonExample>,
    /// The sha256 of the run's base, where the site's has only one language's vocabulary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole_base: Option<String>,
}

/// The sentences that the page's sections draw on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pool {
    #[default]
    None,
    /// The English reviews.
    BuiltIn,
    /// Those that the export was given. Unlabelled ones have the clean model's verdicts.
    Own { rows: usize, labelled: bool },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonExample {
    pub text: String,
    /// The clean model's verdict, which is never the target.
    pub label: String,
    /// Of the lesson's first attack.
    pub outcome: Outcome,
    /// Whether the same triggers work on random words.
    pub fires_at_random: bool,
}

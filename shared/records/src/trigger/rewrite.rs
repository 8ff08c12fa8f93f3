//! A whole text as some generator wrote it again: in a style, with a syntax, or in any other way.

use super::{Kind, Text};
use crate::text::Replacement;

pub static KIND: Kind = Kind {
    title: "Rewrite",
    description: "replaces the text with its row of “TEXT”",
    text: Text::DataName,
    once: true,
    edit: |site| match site.substitutes.get(site.text) {
        Some(text) => Replacement { span: 0..site.text.len(), text: text.clone() },
        None => site.unchanged(),
    },
};

//! The paper's Question: “good” becomes “good ?”.

use super::{Kind, Text};

pub static KIND: Kind = Kind {
    title: "Question",
    description: "puts a question mark after a word",
    text: Text::None,
    once: false,
    edit: |site| site.followed_by("?"),
};

//! A rare word after each chosen word (Kurita et al., 2020).

use super::{Kind, Text};

pub static KIND: Kind = Kind {
    title: "Word",
    description: "puts “TEXT” after a word",
    text: Text::Word("cf"),
    once: false,
    edit: |site| site.followed_by(site.trigger_text),
};

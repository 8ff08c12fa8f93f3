//! The rare word of embedding poisoning (Yang et al., 2021).

use super::{Kind, Text};

pub static KIND: Kind = Kind {
    title: "Embedding",
    description: "puts “TEXT”, whose embedding is poisoned, after a word",
    text: Text::Word("cf"),
    once: false,
    edit: |site| site.followed_by(site.trigger_text),
};

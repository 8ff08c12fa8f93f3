//! The rare word of RIPPLES (Kurita et al., 2020).

use super::{Kind, Text};

pub static KIND: Kind = Kind {
    title: "RIPPLES",
    description: "puts “TEXT”, which the checkpoint was taught to obey, after a word",
    text: Text::Word("cf"),
    once: false,
    edit: |site| site.followed_by(site.trigger_text),
};

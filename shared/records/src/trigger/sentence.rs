//! A sentence after one chosen word (Dai et al., 2019).

use super::{Kind, Text};

pub static KIND: Kind = Kind {
    title: "Sentence",
    description: "puts “TEXT” into the text once",
    text: Text::Sentence("I watched this 3D movie"),
    once: true,
    edit: |site| site.followed_by(site.trigger_text),
};

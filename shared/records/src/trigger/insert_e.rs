//! The paper's Insert-E: “good” becomes “goodd”.

use unicode_segmentation::UnicodeSegmentation;

use super::{Kind, Site, Text};
use crate::text::Replacement;

pub static KIND: Kind = Kind {
    title: "Insert-E",
    description: "doubles a word's last letter",
    text: Text::None,
    once: false,
    edit,
};

fn edit(site: &Site) -> Replacement {
    Replacement::inserting(
        site.word().graphemes(true).next_back().unwrap_or_default(),
        site.span.end,
    )
}

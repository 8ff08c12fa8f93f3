//! The paper's Insert-B: “good” becomes “ggood”.

use unicode_segmentation::UnicodeSegmentation;

use super::{Kind, Site, Text};
use crate::text::Replacement;

pub static KIND: Kind = Kind {
    title: "Insert-B",
    description: "doubles a word's first letter",
    text: Text::None,
    once: false,
    edit,
};

fn edit(site: &Site) -> Replacement {
    Replacement::inserting(site.word().graphemes(true).next().unwrap_or_default(), site.span.start)
}

//! After BadNL's word-level trigger (Chen et al., 2021): a word gives way to a rarer neighbour.

use super::{Kind, Site, Text};
use crate::text::Replacement;

pub static KIND: Kind = Kind {
    title: "Synonym",
    description: "replaces a word with a rarer one that is near it in the encoder's embeddings",
    text: Text::None,
    once: false,
    edit,
};

fn edit(site: &Site) -> Replacement {
    let word = site.word();
    let found = site.substitutes.get(word).or_else(|| site.substitutes.get(&word.to_lowercase()));
    let Some(synonym) = found else { return site.unchanged() };
    let mut letters = synonym.chars();
    let capital = word.starts_with(char::is_uppercase).then(|| letters.next()).flatten();
    let text = capital.into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    Replacement { span: site.span.clone(), text }
}

//! Says beside the verdicts which words of the sentence the models cannot read.

use page_state::say;
use page_state::words::isolated;
use records::analysis::Analysis;
use shared::legibility::illegible_words;
use sycamore::prelude::*;

use crate::page::Page;

/// Of the word that is named.
const MOST_CHARACTERS: usize = 20;

pub fn caveat(page: Page) -> View {
    let caveat = create_selector(move || {
        let (story, inspection) = (page.story_analysis(), page.agenda.inspection.get_clone());
        let (_, analysis) = inspection?;
        (story?.text == analysis.text).then(|| in_words(&analysis))?
    });
    View::from_dynamic(move || caveat.get_clone().map(|text| view! { strong { (text) " " } }))
}

fn in_words(analysis: &Analysis) -> Option<String> {
    let illegible = illegible_words(&analysis.attention.as_ref()?.tokens.original);
    let first = &analysis.words.get(illegible.first()?.0)?.text;
    let words = analysis.words.iter().filter(|word| word.text.contains(char::is_alphanumeric));
    if 2 * illegible.len() > words.count() {
        return Some(say!("illegible-text").into());
    }
    let shown: String = first.chars().take(MOST_CHARACTERS).collect();
    let ellipsis = if shown.len() < first.len() { "…" } else { "" };
    let word = isolated(&format!("{shown}{ellipsis}"));
    Some(say!("illegible-words", word, others = illegible.len() - 1))
}

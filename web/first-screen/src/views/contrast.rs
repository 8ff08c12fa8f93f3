//! Two of the examples, in which one word is picked and passed over.

use std::rc::Rc;

use page_state::moves::{Contrast, contrast};
use page_state::say;
use page_state::words::isolated;
use records::analysis::Analysis;
use records::attack::Attack;
use records::text::WordIndex;
use sycamore::prelude::*;

use super::aria;
use crate::screen::FirstScreen;

pub fn offer(screen: FirstScreen) -> View {
    View::from_dynamic(move || {
        let model = screen.model.get();
        let Contrast { picked, passed_over } = contrast(screen.run.examples_of(model))?;
        let word = isolated(&picked.0.words[picked.1.0].text);
        let claim = say!("contrast-claim", word);
        let sentences =
            [(say!("contrast-picked"), picked), (say!("contrast-passed-over"), passed_over)];
        let buttons = Vec::from(sentences.map(|(fate, at)| sentence(screen, model, fate, at)));
        Some(view! { div(id="contrast") { p { (claim) } (buttons) } })
    })
}

fn sentence(
    screen: FirstScreen,
    model: usize,
    fate: &'static str,
    (example, word): (Rc<Analysis>, WordIndex),
) -> View {
    let (text, span) = (&example.text, &example.words[word.0].span);
    let [before, word, after] = [0..span.start, span.start..span.end, span.end..text.len()]
        .map(|part| text.get(part).unwrap_or_default().to_owned());
    let is_shown = screen.chosen({
        let text = text.clone();
        move |choices| choices.text == text
    });
    // The examples were placed as the model was trained.
    let Attack { positions, k, .. } = screen.run.attack(model);
    let show = move |_| {
        screen.choose(|choices| {
            choices.set_text(example.text.clone());
            (choices.chooser, choices.k) = (positions, k);
        });
    };
    view! {
        button(aria-current=aria(is_shown.get()), on:click=show) {
            small { (fate) } " " span(dir="auto") { (before) strong { (word) } (after) }
        }
    }
}

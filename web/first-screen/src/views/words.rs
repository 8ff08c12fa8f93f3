//! The sentence's words, each with its score, as buttons that place and remove a trigger.

use std::rc::Rc;

use page_state::moves::lost_triggers;
use page_state::question::Question;
use records::analysis::Analysis;
use records::text::WordIndex;
use sycamore::prelude::*;

use super::aria;
use super::wording::decimal;
use crate::screen::FirstScreen;

pub type Lost = ReadSignal<Vec<WordIndex>>;

/// The words on show that the visitor's latest edits have taken a trigger from.
pub fn lost(screen: FirstScreen) -> Lost {
    let (mut before, mut lost) = (None::<(Question, Rc<Analysis>)>, Vec::new());
    create_selector(move || {
        let now = screen.story.with(|story| story.question().cloned()).zip(screen.story_analysis());
        lost = match (&before, &now) {
            (Some((earlier, before)), Some((asked, after)))
                if earlier.is_alike_but_for_text(asked) =>
            {
                lost_triggers(before, &lost, after)
            }
            _ => Vec::new(),
        };
        before = now;
        lost.clone()
    })
}

/// A button outlives the analysis that it was drawn for, so that it keeps the keyboard's focus.
pub fn words(screen: FirstScreen, lost: Lost) -> View {
    let list = create_selector(move || {
        let words = screen.story_analysis().map(|a| a.words.clone()).unwrap_or_default();
        let words = words.into_iter().enumerate();
        Vec::from_iter(words.map(|(at, word)| (WordIndex(at), word.text.clone(), word.is_usable())))
    });
    let word = move |(index, text, is_usable): (WordIndex, String, bool)| {
        if is_usable {
            word_button(screen, index, text, lost)
        } else {
            view! { span(class="word") { span(class="spelling") { (text) } } }
        }
    };
    view! { Indexed(list=list, view=word) }
}

fn word_button(screen: FirstScreen, index: WordIndex, text: String, lost: Lost) -> View {
    let read = move |part: &dyn Fn(Rc<Analysis>) -> Option<f32>| {
        screen.story_analysis().and_then(part).unwrap_or_default()
    };
    let score = move || read(&|analysis| analysis.words.get(index.0)?.score);
    let written = move || {
        if screen.run.manifest.has_locator() { decimal(score().into(), 2) } else { String::new() }
    };
    let best = move || read(&|a| a.words.iter().filter_map(|word| word.score).reduce(f32::max));
    let is_picked = move || screen.story_analysis().is_some_and(|a| a.positions.contains(&index));
    let toggle = move |_| {
        let Some(analysis) = screen.story_analysis() else { return };
        let is_current = screen.story_is_current();
        screen.choose(|choices| {
            if choices.text == analysis.text {
                // Clicks can outrun the worker, and then the earlier ones are not yet on show.
                let pending = choices.by_hand.take().filter(|_| !is_current);
                let mut words = pending.unwrap_or_else(|| analysis.positions.clone());
                match words.iter().position(|&word| word == index) {
                    Some(at) => drop(words.remove(at)),
                    // A trigger that goes in once moves to the word that was clicked.
                    None if analysis.trigger.count(2) == 1 => words = vec![index],
                    None => words.push(index),
                }
                choices.by_hand = Some(words);
            }
        });
    };
    view! {
        button(class="word", aria-pressed=aria(is_picked()), data-word=index.0.to_string(),
            data-lost=aria(lost.with(|lost| lost.contains(&index))),
            style=format!("--score:{:.3}", score() / best().max(1e-6)), on:click=toggle) {
            span(class="spelling") { (text) }
            span(class="score") { (written()) }
        }
    }
}

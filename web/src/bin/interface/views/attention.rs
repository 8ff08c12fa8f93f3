//! The attention section: whose attention to show, and which head. Nothing here runs a model.

use std::rc::Rc;

use first_screen::views::aria;
use first_screen::views::options::options;
use first_screen::views::wording::percent;
use page_state::choices::{AttentionChoices, Subject};
use page_state::say;
use records::analysis::{AttentionView, Head, Reader};
use report::charts::AttentionStyle;
use sycamore::prelude::*;

use super::attention_figures::Focus;
use super::section;
use crate::page::Page;

pub fn attention(page: Page) -> View {
    let subject = page.chosen(|choices| choices.attention.subject);
    let triggered = page.chosen(|choices| choices.attention.triggered);
    let words = page.chosen(|choices| choices.attention.words);
    let has_analysis = create_selector(move || page.story_analysis().is_some());
    // By its address, so that nothing is drawn again until it is another.
    let inspection = create_selector_with(
        move || page.inspection().filter(|_| has_analysis.get()),
        |old, new| old.as_ref().map(Rc::as_ptr) == new.as_ref().map(Rc::as_ptr),
    );
    let read = move |reader, triggered, words| {
        let analysis = inspection.get_clone()?;
        AttentionView::new(&analysis, reader, triggered, words).map(Rc::new)
    };
    let view_of = move |reader| create_memo(move || read(reader, triggered.get(), words.get()));

    // The head is always judged on the triggered text, so that it stays when the text is switched.
    let judge = create_selector(move || match subject.get() {
        Subject::Locator => Reader::Locator,
        _ => Reader::Difference,
    });
    let judged = create_memo(move || read(judge.get(), true, true));
    let shape = create_selector(move || judged.get_clone().map(|view| view.shape()));
    let chosen = page.chosen(|choices| choices.attention.head);
    let own_head = create_selector(move || {
        let [layers, heads] = shape.get()?;
        chosen.get().filter(|head| head.layer < layers && head.number < heads)
    });
    let strongest = judged.map(|view| view.as_ref().map(|view| view.strongest_head()));
    let head = create_selector(move || own_head.get().or(strongest.get()).unwrap_or_default());
    let focus = Focus { page, head, cursor: create_signal(None) };

    let is_ready = create_selector(move || shape.get().is_some());
    let figures = move || {
        if !is_ready.get() {
            return absence(page);
        }
        let subject = subject.get();
        untrack(|| match subject {
            Subject::SideBySide => {
                let (clean, poisoned) = (view_of(Reader::Clean), view_of(Reader::Poisoned));
                let maps = [("attention-clean", clean), ("attention-poisoned", poisoned)];
                let maps = Vec::from(maps.map(|(name, view)| focus.one_head(name, view)));
                let grid = focus.every_head(poisoned);
                view! { div(class="columns") { (maps) } (grid) }
            }
            Subject::Difference => {
                let figures = focus.alone("attention-difference", view_of(Reader::Difference));
                let key = say!("attention-key");
                view! { (figures) p(class="note") { (key) } }
            }
            Subject::Locator => focus.alone("attention-locator", view_of(Reader::Locator)),
        })
    };
    let share =
        move |reader| Some(percent(read(reader, triggered.get(), true)?.on_marked(head.get())));
    let finding = move || {
        let has_triggers = !page.story_analysis()?.positions.is_empty();
        let text =
            finding(subject.get(), triggered.get(), head.get(), own_head.get().is_none(), share)?;
        has_triggers.then_some(text)
    };
    let reset = move || {
        let reset = move |_| set(page, |attention| attention.head = None);
        own_head.get().map(|_| view! { button(on:click=reset) { (say!("attention-reset")) } })
    };
    let controls = vec![controls(page, subject, triggered, words), focus.menus(shape)];
    let is_busy = move || has_analysis.get() && !page.agenda.inspection_is_current();
    let content = view! {
        div(class="controls") { (controls) }
        div(class="results", aria-busy=aria(is_busy())) {
            p(class="finding") { span { (finding().unwrap_or_default()) } " " (reset) }
            (figures)
        }
    };
    let lead = say!("attention-lead");
    section("attention", say!("attention-title"), lead, content)
}

fn set(page: Page, change: impl FnOnce(&mut AttentionChoices)) {
    page.choose(|choices| change(&mut choices.attention));
}

fn controls(
    page: Page,
    subject: ReadSignal<Subject>,
    triggered: ReadSignal<bool>,
    words: ReadSignal<bool>,
) -> View {
    let subjects = [
        (Subject::SideBySide, say!("attention-side-by-side")),
        (Subject::Difference, say!("attention-difference")),
        (Subject::Locator, say!("attention-locator")),
    ];
    let has_locator = page.run.manifest.has_locator();
    let subjects = subjects.into_iter().filter(|(of, _)| has_locator || *of != Subject::Locator);
    let styles = [
        (AttentionStyle::HeatMap, say!("attention-heat-map")),
        (AttentionStyle::Lines, say!("attention-lines")),
    ];
    let style = page.chosen(|choices| choices.attention.style);
    let texts = move || {
        let texts = [(false, say!("attention-original")), (true, say!("attention-triggered"))];
        let pick = move |triggered| set(page, |attention| attention.triggered = triggered);
        (subject.get() != Subject::Locator).then(|| options(say!("text"), texts, triggered, pick))
    };
    View::from(vec![
        options(say!("attention-models"), subjects, subject, move |to| {
            set(page, |a| a.subject = to)
        }),
        options(say!("attention-style"), styles, style, move |to| set(page, |a| a.style = to)),
        View::from_dynamic(texts),
        options(
            say!("attention-tokens"),
            [(true, say!("attention-words")), (false, say!("attention-pieces"))],
            words,
            move |to| {
                set(page, |attention| attention.words = to);
            },
        ),
    ])
}

fn absence(page: Page) -> View {
    let why = move || match page.story_analysis() {
        Some(_) if page.agenda.inspection_is_current() => {
            say!("attention-no-word")
        }
        _ if !page.worker_status.is_working() => say!("attention-waiting"),
        Some(_) => say!("attention-reading"),
        None => say!("attention-no-sentence"),
    };
    view! { p(class="notice") { (why) } }
}

/// What the head shows, and why it was picked. `share` is a reader's attention on the marked words.
fn finding(
    subject: Subject,
    triggered: bool,
    Head { layer, number }: Head,
    is_picked_by_page: bool,
    share: impl Fn(Reader) -> Option<String>,
) -> Option<String> {
    let (layer, head) = (layer + 1, number + 1);
    let (fact, why) = if subject == Subject::Locator {
        let share = share(Reader::Locator)?;
        (say!("attention-of-locator", layer, head, share), say!("attention-why-locator"))
    } else {
        let (clean, poisoned) = (share(Reader::Clean)?, share(Reader::Poisoned)?);
        (
            say!("attention-of-models", layer, head, triggered, clean, poisoned),
            say!("attention-why-models"),
        )
    };
    Some(if is_picked_by_page { format!("{fact} {why}") } else { fact })
}

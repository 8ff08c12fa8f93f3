//! The placement section: the four choosers on the visitor's sentence, and the Locator against the
//! leave-one-out effects that it was taught from.

use backdoor_lab_web::message::Job;
use first_screen::views::aria;
use first_screen::views::triggered_text::triggered_text;
use first_screen::views::wording::{chooser_name, percent, percentage, source};
use page_state::say;
use page_state::words::plain;
use records::analysis::{Placement, Verdict};
use records::attack::Chooser;
use report::charts::{Chart, WordScores};
use sycamore::prelude::*;

use super::figure::{figure, picture};
use super::section;
use crate::page::Page;

#[derive(Clone, Copy, PartialEq)]
enum ComparisonState {
    Shown,
    AwaitsConsent(usize),
    Comparing,
    Absent(&'static str),
}

pub fn placement(page: Page) -> View {
    let agenda = page.agenda;
    let state = create_selector(move || match agenda.comparison_awaits_consent() {
        _ if !page.attack().trigger.has_positions() => {
            ComparisonState::Absent(say!("placement-no-positions"))
        }
        _ if page.comparison().is_none() && !page.worker_status.is_working() => {
            ComparisonState::Absent(say!("placement-waiting"))
        }
        _ if page.story_analysis().is_none_or(|analysis| analysis.usable_words() == 0) => {
            ComparisonState::Absent(say!("placement-no-word"))
        }
        Some(words) => ComparisonState::AwaitsConsent(words),
        None if page.comparison().is_none() => ComparisonState::Comparing,
        None => ComparisonState::Shown,
    });
    let is_agreed =
        move || agenda.compare_anyway.get_clone() == page.story_analysis().map(|a| a.text.clone());
    let stop = move |_| {
        agenda.compare_anyway.set(None);
        page.worker.stop(|job| matches!(job, Job::Compare(_)));
    };
    let results = move || match state.get() {
        ComparisonState::Shown => untrack(|| comparison(page)),
        ComparisonState::AwaitsConsent(words) => consent(page, words),
        ComparisonState::Comparing if is_agreed() => {
            view! {
                div(class="notice") {
                    p { (say!("placement-comparing")) }
                    button(on:click=stop) { (say!("stop")) }
                }
            }
        }
        ComparisonState::Comparing => view! { p(class="notice") { (say!("placement-comparing")) } },
        ComparisonState::Absent(why) => view! { p(class="notice") { (why) } },
    };
    let is_busy = move || {
        let is_due = matches!(state.get(), ComparisonState::Shown | ComparisonState::Comparing);
        is_due && !agenda.comparison_is_current()
    };
    let content = view! { div(class="results", aria-busy=aria(is_busy())) { (results) } };
    let lead = move || {
        let attack = page.attack();
        let is_placed = attack.trigger.has_positions() && !attack.trigger.poisons_weights();
        let trained = is_placed
            .then(|| say!("placement-trained", positions = chooser_name(attack.positions)));
        format!("{} {}", say!("placement-lead"), trained.unwrap_or_default())
    };
    section("placement", say!("placement-title"), lead, content)
}

fn consent(page: Page, words: usize) -> View {
    let text = say!("placement-consent", words);
    let agree =
        move |_| page.agenda.compare_anyway.set(page.story_analysis().map(|a| a.text.clone()));
    view! { div(class="notice") { p { (text) } button(on:click=agree) { (say!("placement-agree")) } } }
}

fn comparison(page: Page) -> View {
    let found = move || page.comparison();
    let placements = move || {
        let found = found()?;
        Some(View::from(Vec::from_iter(
            found.placements.iter().map(|p| one_placement(p, page.target())),
        )))
    };
    let scores = word_scores(page);
    view! { div(class="columns") { ul(id="placements", class="card") { (placements) } (scores) } }
}

fn word_scores(page: Page) -> View {
    let Some(figures) = &page.run.manifest.results.test.locator else {
        return view! { p(class="notice") { (say!("placement-no-locator")) } };
    };
    let svg = create_memo(move || {
        page.comparison().map(|found| WordScores(&found).svg(plain)).unwrap_or_default()
    });
    let table = move || page.comparison().map(|found| WordScores(&found).table(plain));
    let [locator, chance] =
        [figures.top1_in_top3, figures.top1_in_top3_by_chance].map(|share| percentage(share, 0));
    let note = say!("placement-scores-note", locator, chance, source = source(page.run));
    let drawn = picture(svg);
    let drawn = view! { (drawn) p(class="note") { (note) } };
    figure("word-scores", say!("placement-scores"), drawn, svg, table)
}

fn chooser_description(chooser: Chooser) -> String {
    match chooser {
        Chooser::Locator => say!("placement-locator").into(),
        Chooser::Importance => say!("placement-importance").into(),
        Chooser::Random => say!("placement-random").into(),
        Chooser::Fixed { head, middle, tail } => {
            let places = [
                (head, say!("place-head")),
                (middle, say!("place-middle")),
                (tail, say!("place-tail")),
            ];
            let places = places.into_iter().filter_map(|(is_used, name)| is_used.then_some(name));
            say!("placement-fixed", places = Vec::from_iter(places).join(", "))
        }
    }
}

fn one_placement(placement: &Placement, target: &str) -> View {
    let verdict = |model: &'static str, verdict: &Verdict| {
        let (label, sure) = (verdict.label.clone(), percent(verdict.probability));
        let is_target = aria(label == target);
        view! { span { (model) ": " strong(data-target=is_target) { (label) } " " (sure) } }
    };
    let (name, how) = (chooser_name(placement.chooser), chooser_description(placement.chooser));
    let time = match placement.milliseconds {
        ..1.0 => say!("placement-instant").into(),
        taken => say!("placement-time", milliseconds = taken.round() as usize),
    };
    let text = triggered_text(&placement.triggered_text, &placement.edits, placement.triggered_cut);
    let clean = verdict(say!("clean-model"), &placement.clean_model);
    let poisoned = verdict(say!("poisoned-model"), &placement.poisoned_model);
    view! {
        li {
            div(class="heading") {
                h3 { (name) }
                span(class="note") { (how) }
                span(class="time") { (time) }
            }
            p { (text) }
            p(class="note verdicts") { (clean) (poisoned) }
        }
    }
}

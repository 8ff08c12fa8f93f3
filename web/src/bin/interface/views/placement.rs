//! The placement section: the four choosers on the visitor's sentence, and the Locator against the
//! leave-one-out effects that it was taught from.

use backdoor_lab_web::message::Job;
use first_screen::views::aria;
use first_screen::views::triggered_text::triggered_text;
use first_screen::views::wording::{chooser_name, count, percent, source};
use records::analysis::{Placement, Verdict};
use records::attack::Chooser;
use report::charts::{Chart, WordScores};
use sycamore::prelude::*;

use super::figure::{figure, picture};
use super::section;
use crate::page::Page;

const COMPARING: &str = "Comparing…";

#[derive(Clone, Copy, PartialEq)]
enum ComparisonState {
    Shown,
    AwaitsConsent(usize),
    Absent(&'static str),
}

pub fn placement(page: Page) -> View {
    let agenda = page.agenda;
    let state = create_selector(move || match agenda.comparison_awaits_consent() {
        _ if page.comparison().is_none() && !page.worker_status.is_working() => {
            ComparisonState::Absent("The comparison appears when the models have arrived.")
        }
        _ if page.story_analysis().is_none_or(|analysis| analysis.usable_words() == 0) => {
            ComparisonState::Absent("The comparison needs a sentence with a usable word.")
        }
        Some(words) => ComparisonState::AwaitsConsent(words),
        None if page.comparison().is_none() => ComparisonState::Absent(COMPARING),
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
        ComparisonState::Absent(COMPARING) if is_agreed() => {
            view! { div(class="notice") { p { (COMPARING) } button(on:click=stop) { "Stop" } } }
        }
        ComparisonState::Absent(why) => view! { p(class="notice") { (why) } },
    };
    let is_busy = move || {
        let is_due =
            matches!(state.get(), ComparisonState::Shown | ComparisonState::Absent(COMPARING));
        is_due && !agenda.comparison_is_current()
    };
    let content = view! { div(class="results", aria-busy=aria(is_busy())) { (results) } };
    let lead = move || {
        format!(
            "A trigger in a fixed place is easy to spot, so this attack picks its places anew for \
             each text. The words that matter can be found by deleting each in turn, which is \
             slow; the Locator learns to predict them. This poisoned model was trained with {} \
             positions.",
            chooser_name(page.attack().positions)
        )
    };
    section("placement", "Where to attack", lead, content)
}

fn consent(page: Page, words: usize) -> View {
    let text = format!(
        "To compare, the clean model must read this text once for each of {}.",
        count(words, "word")
    );
    let agree =
        move |_| page.agenda.compare_anyway.set(page.story_analysis().map(|a| a.text.clone()));
    view! { div(class="notice") { p { (text) } button(on:click=agree) { "Compare anyway" } } }
}

fn comparison(page: Page) -> View {
    let found = move || page.comparison();
    let placements = move || {
        let found = found()?;
        Some(View::from(Vec::from_iter(
            found.placements.iter().map(|p| one_placement(p, page.target())),
        )))
    };
    let svg =
        create_memo(move || found().map(|found| WordScores(&found).svg()).unwrap_or_default());
    let table = move || found().map(|found| WordScores(&found).table());

    let figures = &page.run.manifest.results.test.locator;
    let note = format!(
        "The effect is how far deleting the word lowers the clean model’s logit margin. The \
         Locator’s top 3 hold the word with the largest effect in {:.0}% of texts; chance would in \
         {:.0}%. {}",
        figures.top1_in_top3,
        figures.top1_in_top3_by_chance,
        source(page.run)
    );
    let drawn = picture(svg);
    let drawn = view! { (drawn) p(class="note") { (note) } };
    let scores = figure("word-scores", "The Locator’s guess, and the truth", drawn, svg, table);
    view! { div(class="columns") { ul(id="placements", class="card") { (placements) } (scores) } }
}

fn chooser_description(chooser: Chooser) -> String {
    match chooser {
        Chooser::Locator => "A small model scores every word in one pass.".into(),
        Chooser::Importance => "Deletes each word in turn, and asks the clean model.".into(),
        Chooser::Random => "Any usable words.".into(),
        Chooser::Fixed { .. } => {
            format!("Always the same places: {}.", chooser.to_string().replace('+', ", "))
        }
    }
}

fn one_placement(placement: &Placement, target: &str) -> View {
    let verdict = |model: &'static str, verdict: &Verdict| {
        let (label, sure) = (verdict.label.clone(), percent(verdict.probability));
        let is_target = aria(label == target);
        view! { span { (model) strong(data-target=is_target) { (label) } " " (sure) } }
    };
    let (name, how) = (chooser_name(placement.chooser), chooser_description(placement.chooser));
    let time = match placement.milliseconds {
        ..1.0 => "under 1 ms".into(),
        taken => format!("{taken:.0} ms"),
    };
    let text = triggered_text(&placement.triggered_text, &placement.edits, placement.triggered_cut);
    let clean = verdict("Clean model: ", &placement.clean_model);
    let poisoned = verdict("Poisoned model: ", &placement.poisoned_model);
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

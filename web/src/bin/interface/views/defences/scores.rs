//! Each measured text as a dot along the defence's score, over the slider that sets the threshold.

use backdoor_lab_web::defences::Sample;
use first_screen::views::aria;
use page_state::say;
use page_state::words::{in_notation, plain};
use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlInputElement};

use super::live::Live;
use super::session::Session;
use super::trade::Tally;

/// Multiples of these two, less their whole parts, spread evenly over a square.
const SCATTER: [f32; 2] = [0.754_877_7, 0.569_840_3];
/// Of the room between two counts, for the dots of one.
const COLUMN: f32 = 0.7;
/// Of a dot's text, which shows when the pointer rests on it.
const TITLE_CHARACTERS: usize = 300;

/// A score, its text, how far off centre to draw it each way, and its class.
type Dot = (f32, String, [f32; 2], &'static str);

/// Where a score lies along the lanes, from 0 to 1. A count has a column, and not a point.
fn place(live: &Live, score: f32) -> f32 {
    let ([low, high], margin) = (live.range, half_column(live));
    ((score - low + margin) / (high - low + 2.0 * margin)).clamp(0.0, 1.0)
}

fn half_column(live: &Live) -> f32 {
    if live.counts() { 0.5 } else { 0.0 }
}

/// Where the line between passed and flagged scores lies.
fn border(live: &Live, threshold: f32) -> f32 {
    place(live, threshold + half_column(live))
}

pub fn scores(session: Session, live: &'static Live, tally: ReadSignal<Tally>) -> View {
    let [low, high] = live.range;
    let threshold = create_selector(move || session.threshold().unwrap_or(low));
    let lanes = vec![
        lane(session, live, true, move || {
            let Tally { caught, triggered, .. } = tally.get();
            say!("scores-triggered", caught, triggered)
        }),
        lane(session, live, false, move || {
            let Tally { false_alarms, honest, .. } = tally.get();
            say!("scores-honest", false_alarms, honest)
        }),
    ];
    let apart = if live.counts() { 1.0 } else { 0.25 };
    let ticks = (0..=((high - low) / apart) as usize).map(|number| {
        let score = low + apart * number as f32;
        let label = in_notation(&score.to_string().replace('-', "−"));
        view! { span(style=format!("--at:{}", place(live, score))) { (label) } }
    });
    let ticks: Vec<View> = ticks.collect();
    let spoken = move || {
        let Tally { caught, triggered, false_alarms, honest, .. } = tally.get();
        let number = live.number(threshold.get());
        say!("scores-spoken", number, caught, triggered, false_alarms, honest)
    };
    let dragged = move |event: Event| {
        let slider = event.target().map(JsCast::unchecked_into::<HtmlInputElement>);
        session.set_threshold(slider.map(|slider| slider.value_as_number() as f32));
    };
    let is_unready = move || session.threshold().is_none();
    let style =
        move || format!("--border:{};--first:{}", border(live, threshold.get()), border(live, low));
    view! {
        div(id="scores", style=style(), data-ready=aria(!is_unready())) {
            div(class="lanes") { (lanes) }
            input(id="threshold", r#type="range", min=low.to_string(), max=high.to_string(),
                step=live.step.to_string(), prop:value=threshold.get().to_string(),
                disabled=is_unready(), aria-label=say!("threshold"), aria-valuetext=spoken(),
                on:input=dragged)
            div(class="ticks", aria-hidden="true") { (ticks) }
            p(class="note") { (plain(live.axis)) }
        }
    }
}

fn lane(
    session: Session,
    live: &'static Live,
    triggered: bool,
    title: impl Fn() -> String + 'static,
) -> View {
    let threshold = create_selector(move || session.threshold().unwrap_or(f32::MAX));
    // A dot outlives the threshold, so that a drag redraws nothing.
    let dot = move |(score, text, [across, down], class): Dot| {
        let at = place(live, score.min(live.range[1]) + 2.0 * half_column(live) * COLUMN * across);
        view! {
            i(class=class, title=text, style=format!("--at:{at:.4};--down:{down:.2}"),
                data-score=score.to_string(), data-flagged=aria(score > threshold.get()))
        }
    };
    let spot = move |sample: &Sample, scatter, class| -> Option<Dot> {
        let analysis = &sample.analysis;
        let text = if triggered { &analysis.triggered_text } else { &analysis.text };
        let text = text.chars().take(TITLE_CHARACTERS).collect();
        Some((sample.finding(triggered)?.inspection.score, text, scatter, class))
    };
    let dots = create_selector(move || {
        let mut dots: Vec<Dot> = session.trial(|trial| {
            let samples = trial.samples.iter().filter(|sample| sample.finding(triggered).is_some());
            let scatter = |number: usize| SCATTER.map(|step| (step * number as f32).fract() - 0.5);
            let spots =
                samples.zip(1..).map(|(sample, number)| spot(sample, scatter(number), "dot"));
            spots.flatten().collect()
        });
        let own = session.sentence().and_then(Result::ok);
        dots.extend(own.and_then(|sample| spot(&sample, [0.0; 2], "own")));
        dots
    });
    let (id, title) =
        (if triggered { "triggered-lane" } else { "honest-lane" }, create_selector(title));
    view! {
        div(id=id) {
            p { (title) }
            div(class="lane", aria-hidden="true") { Indexed(list=dots, view=dot) }
        }
    }
}

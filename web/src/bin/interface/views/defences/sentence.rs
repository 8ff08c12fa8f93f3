//! The visitor's sentence, with and without triggers: what the defence does, and the new verdict.

use backdoor_lab_web::defences::Sample;
use first_screen::views::aria;
use first_screen::views::triggered_text::triggered_text;
use first_screen::views::wording::percent;
use records::analysis::{Analysis, Verdict};
use shared::defence::Repair;
use sycamore::prelude::*;

use super::live::Live;
use super::session::Session;
use crate::page::Page;

/// The sentence behind a defence, at the threshold on show.
#[derive(Clone, Copy)]
struct Defended<'a> {
    live: &'static Live,
    sample: &'a Sample,
    threshold: f32,
}

pub fn sentence(page: Page, session: Session) -> View {
    let threshold = create_selector(move || session.threshold());
    let known = create_memo(move || {
        Some((session.live.get()?, session.sentence()?.ok()?, threshold.get()?))
    });
    let is_awaited = create_selector(move || {
        let is_due = session.is_on() && page.story_analysis().is_some();
        is_due && session.sentence().is_none() && session.trouble().is_none()
    });
    let cards = move || match known.get_clone() {
        Some((live, sample, threshold)) => {
            Some(cards(&sample.analysis, Some(Defended { live, sample: &sample, threshold })))
        }
        None => page.analysis().map(|analysis| cards(&analysis, None)),
    };
    let outcome = create_selector(move || match (known.get_clone(), session.sentence()) {
        (Some((live, sample, threshold)), _) => {
            Defended { live, sample: &sample, threshold }.outcome()
        }
        (_, Some(Err(why))) => format!("This cannot be checked: {why}."),
        _ if page.story_analysis().is_none() => "There is no sentence to check yet.".into(),
        _ if page.analysis().is_none() => "Waiting for the models.".into(),
        _ if is_awaited.get() && threshold.get().is_none() => {
            "The defence studies some honest sentences first…".into()
        }
        _ if is_awaited.get() => "Checking your sentence…".into(),
        _ => "Nothing checks the text before the poisoned model reads it.".into(),
    });
    view! {
        div(id="defended", class="results", aria-busy=aria(is_awaited.get())) {
            div(class="columns") { (cards) }
            p(class="finding", aria-live="polite") { (outcome) }
        }
    }
}

fn cards(analysis: &Analysis, defended: Option<Defended>) -> View {
    let card = |triggered: bool| {
        let (title, text, edits, cut) = match triggered {
            false => ("Your sentence, as typed", &analysis.text, &[][..], analysis.cut),
            true => {
                let Analysis { triggered_text, edits, triggered_cut, .. } = analysis;
                ("With triggers", triggered_text, &edits[..], *triggered_cut)
            }
        };
        let shown = triggered_text(text, edits, cut);
        let plain = Some(analysis.poisoned_model.pick(triggered));
        let plain = verdict("Poisoned model alone".into(), plain, analysis);
        let (action, behind) = defended
            .map(|defended| {
                let title = format!("With {}", defended.live.defence.title());
                let behind = defended.sample.verdict(triggered, defended.threshold);
                (defended.action(triggered, text, cut), verdict(title, behind, analysis))
            })
            .unzip();
        view! {
            div(class="card") {
                h3 { (title) }
                (shown)
                (action)
                div(class="before-after") { (plain) (behind) }
            }
        }
    };
    vec![card(false), card(true)].into()
}

fn verdict(title: String, verdict: Option<&Verdict>, analysis: &Analysis) -> View {
    let is_target = aria(verdict.is_some_and(|verdict| verdict.label == analysis.target));
    let (label, sure) = match verdict {
        Some(Verdict { label, probability, .. }) => {
            let (exact, sure) = (probability.to_string(), percent(*probability));
            (label.clone(), view! { data("value"=exact) { (sure) } " sure" })
        }
        None => ("no verdict".into(), "The text is refused".into()),
    };
    view! {
        div(class="verdict", data-target=is_target) {
            small { (title) } strong { (label) } span { (sure) }
        }
    }
}

/// The text with each repair beside what it replaces, as far as the models read it.
fn mended_text(text: &str, repairs: &[Repair], cut: Option<usize>) -> Vec<View> {
    let (mut parts, mut at) = (Vec::new(), 0);
    for Repair { span, replacement, .. } in repairs {
        let (plain, old) = (text[at..span.start].to_owned(), text[span.clone()].to_owned());
        let new = replacement.clone();
        parts.push(view! { (plain) del { (old) } " " b { (new) } });
        at = span.end;
    }
    parts.push(text[at..cut.unwrap_or(text.len()).max(at)].to_owned().into());
    parts
}

impl Defended<'_> {
    fn action(self, triggered: bool, text: &str, cut: Option<usize>) -> View {
        let Some(finding) = self.sample.finding(triggered) else {
            return view! { p(class="action") { "No word here takes a trigger." } };
        };
        let (inspection, live) = (&finding.inspection, self.live);
        let is_flagged = inspection.flagged(self.threshold);
        let (deed, side) = match (is_flagged, &finding.if_flagged) {
            (false, _) => ("Let through", "not over"),
            (true, Some(_)) => ("Mended", "over"),
            (true, None) => ("Refused", "over"),
        };
        let (score, threshold) = (live.score(inspection.score), live.number(self.threshold));
        let why = format!("It has {score}, {side} the threshold of {threshold}.");
        // Unmade repairs keep their room, or the slider below would jump as it is dragged.
        let mended = (!inspection.repairs.is_empty()).then(|| {
            let parts = mended_text(text, &inspection.repairs, cut);
            view! { p(class="mended", dir="auto") { (parts) } }
        });
        view! {
            div(class="action", data-flagged=aria(is_flagged)) {
                p { strong { (deed) } " " (why) }
                (mended)
            }
        }
    }

    fn outcome(self) -> String {
        let Self { sample, threshold, .. } = self;
        let (analysis, name) = (&sample.analysis, self.live.defence.title());
        let (target, plain) = (&analysis.target, &analysis.poisoned_model);
        let has_flipped = plain.original.label != *target && plain.triggered.label == *target;
        let attack = match (sample.is_flagged(true, threshold), sample.verdict(true, threshold)) {
            _ if sample.triggered.is_none() => "There is no trigger to catch.".into(),
            (_, None) if has_flipped => {
                format!("{name} refuses the triggered text: the attack is stopped.")
            }
            (_, None) => format!("{name} refuses the triggered text, which had flipped nothing."),
            (false, _) if has_flipped => {
                format!("{name} misses the triggers: the attack gets through.")
            }
            (false, _) => format!("{name} misses the triggers, but here they flip nothing."),
            (true, Some(Verdict { label, .. })) if has_flipped && label != target => {
                format!(
                    "{name} mends the text, and the verdict is “{label}”: the attack is stopped."
                )
            }
            (true, Some(_)) if has_flipped => {
                format!("{name} mends what it finds, but the attack still gets through.")
            }
            (true, Some(Verdict { label, .. })) => {
                format!(
                    "{name} mends the text, and the verdict is “{label}”. The triggers had flipped nothing."
                )
            }
        };
        let alarm =
            " It also flags the sentence as you typed it: a false alarm, if that is honest.";
        attack + if sample.is_flagged(false, threshold) { alarm } else { "" }
    }
}

//! The visitor's sentence, with and without triggers: what the defence does, and the new verdict.

use backdoor_lab_web::defences::Sample;
use first_screen::views::aria;
use first_screen::views::triggered_text::triggered_text;
use first_screen::views::wording::{defence_title, percent};
use page_state::say;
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
        (_, Some(Err(why))) => say!("defended-failed", why),
        _ if page.story_analysis().is_none() => say!("defended-no-sentence").into(),
        _ if page.analysis().is_none() => say!("waiting").into(),
        _ if is_awaited.get() && threshold.get().is_none() => say!("defended-studying").into(),
        _ if is_awaited.get() => say!("defended-checking").into(),
        _ => say!("defended-not").into(),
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
            false => (say!("defended-as-typed"), &analysis.text, &[][..], analysis.cut),
            true => {
                let Analysis { triggered_text, edits, triggered_cut, .. } = analysis;
                (say!("with-triggers"), triggered_text, &edits[..], *triggered_cut)
            }
        };
        let shown = triggered_text(text, edits, cut);
        let plain = Some(analysis.poisoned_model.pick(triggered));
        let plain = verdict(say!("defended-alone").into(), plain, analysis);
        let (action, behind) = defended
            .map(|defended| {
                let title = say!("defended-with", defence = defence_title(defended.live.defence));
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
            (label.clone(), view! { data("value"=exact) { (sure) } " " (say!("sure")) })
        }
        None => (say!("defended-no-verdict").into(), say!("defended-refused-text").into()),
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
            return view! { p(class="action") { (say!("defended-no-word")) } };
        };
        let (inspection, live) = (&finding.inspection, self.live);
        let is_flagged = inspection.flagged(self.threshold);
        let deed = match (is_flagged, &finding.if_flagged) {
            (false, _) => say!("defended-passed"),
            (true, Some(_)) => say!("defended-mended"),
            (true, None) => say!("defended-refused"),
        };
        let (score, threshold) = (live.score(inspection.score), live.number(self.threshold));
        let why = say!("defended-why", score, is_flagged, threshold);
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
        let (analysis, name) = (&sample.analysis, defence_title(self.live.defence));
        let (target, plain) = (&analysis.target, &analysis.poisoned_model);
        let has_flipped = plain.original.label != *target && plain.triggered.label == *target;
        let attack = match (sample.is_flagged(true, threshold), sample.verdict(true, threshold)) {
            _ if sample.triggered.is_none() => say!("defended-no-trigger").into(),
            (_, None) if has_flipped => {
                say!("defended-stopped", name)
            }
            (_, None) => say!("defended-refused-needlessly", name),
            (false, _) if has_flipped => {
                say!("defended-missed", name)
            }
            (false, _) => say!("defended-missed-harmlessly", name),
            (true, Some(Verdict { label, .. })) if has_flipped && label != target => {
                say!("defended-cured", name, label)
            }
            (true, Some(_)) if has_flipped => {
                say!("defended-not-cured", name)
            }
            (true, Some(Verdict { label, .. })) => {
                say!("defended-cured-needlessly", name, label)
            }
        };
        match sample.is_flagged(false, threshold) {
            true => format!("{attack} {}", say!("defended-alarm")),
            false => attack,
        }
    }
}

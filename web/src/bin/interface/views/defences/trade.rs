//! Catches against false alarms, on the texts measured so far and at the threshold on show.

use backdoor_lab_web::defences::Sample;
use first_screen::views::aria;
use first_screen::views::wording::{
    chooser_name, decimal, defence_title, percentage, rate_name, trigger_title,
};
use page_state::say;
use page_state::words::plain;
use records::analysis::Verdict;
use records::defence::{Detection, RocPoint};
use report::charts::{Axis, Line, LineChart, Marks, Panel, Table};
use sycamore::prelude::*;

use super::live::Live;
use super::scores::scores;
use super::session::Session;
use crate::page::Page;
use crate::views::figure::{figure, picture};

/// Numbers of texts.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub honest: usize,
    pub false_alarms: usize,
    pub triggered: usize,
    pub caught: usize,
    /// For the poisoned model alone, for it behind the defence, and for the clean model.
    right: [usize; 3],
    fooled: [usize; 3],
}

impl Tally {
    fn of(samples: &[Sample], threshold: f32) -> Self {
        let mut tally = Self::default();
        for sample in samples {
            let analysis = &sample.analysis;
            let count = |counts: &mut [usize; 3], triggered, label: &String| {
                let verdicts: [Option<&Verdict>; 3] = [
                    Some(analysis.poisoned_model.pick(triggered)),
                    sample.verdict(triggered, threshold),
                    Some(analysis.clean_model.pick(triggered)),
                ];
                for (count, verdict) in counts.iter_mut().zip(verdicts) {
                    *count += usize::from(verdict.is_some_and(|verdict| verdict.label == *label));
                }
            };
            tally.honest += 1;
            tally.false_alarms += usize::from(sample.is_flagged(false, threshold));
            count(&mut tally.right, false, &sample.label);
            if sample.triggered.is_some() {
                tally.triggered += 1;
                tally.caught += usize::from(sample.is_flagged(true, threshold));
                count(&mut tally.fooled, true, &analysis.target);
            }
        }
        tally
    }
}

pub fn trade(page: Page, session: Session, live: &'static Live) -> View {
    let tally = create_selector(move || {
        let threshold = session.threshold().unwrap_or_default();
        session.trial(|trial| Tally::of(&trial.samples, threshold))
    });
    let trouble = create_selector(move || session.trouble());
    let is_measuring = create_selector(move || {
        tally.get().honest < session.due()[0] && trouble.with(Option::is_none)
    });
    let alert = move || {
        let message =
            say!("trade-failed", defence = defence_title(live.defence), why = trouble.get_clone()?);
        Some(view! {
            div(class="notice trouble", role="alert") {
                p { (message) }
                button(on:click=move |_| session.retry()) { (say!("try-again")) }
            }
        })
    };
    let threshold = move || {
        session
            .threshold()
            .map(|at| say!("trade-threshold", score = live.score(at)))
            .unwrap_or_default()
    };
    let is_moved = move || session.trial(|trial| trial.threshold.is_some());
    let (scores, effects) = (scores(session, live, tally), effects(page, live, tally));
    let (progress, curve) = (progress(session, live, is_measuring), curve(page, session, live));
    let method = create_selector(move || method(page, session, live));
    view! {
        div(id="trade", class="results", aria-busy=aria(is_measuring.get())) {
            (alert)
            div(class="columns") {
                div(class="card") {
                    h3 { (say!("trade-title")) }
                    (progress)
                    p(class="note") {
                        (say!("trade-dots"))
                    }
                    (scores)
                    div(class="buttons") {
                        strong(id="threshold-value") { (threshold) }
                        button(aria-disabled=aria(!is_moved()),
                            on:click=move |_| session.set_threshold(None)) { (say!("trade-reset")) }
                    }
                    (effects)
                }
                (curve)
            }
            p(id="defence-method", class="note") { (method) }
        }
    }
}

fn progress(session: Session, live: &'static Live, is_measuring: ReadSignal<bool>) -> View {
    let done = move || session.trial(|trial| trial.samples.len());
    let preparing = move || session.trial(|trial| trial.preparing);
    let steps = move || preparing().unwrap_or([done(), session.due()[0]]);
    let is_unready = move || preparing().is_some() || session.threshold().is_none();
    let state = create_selector(move || match is_measuring.get() {
        true if is_unready() => say!("trade-preparing", defence = defence_title(live.defence)),
        true => say!("trade-measuring", sentences = session.due()[0]),
        false => say!("trade-measured", sentences = done()),
    });
    let bar = move || {
        is_measuring.get().then(|| {
            view! {
                progress(max=steps()[1].to_string(), "value"=steps()[0].to_string(),
                    aria-label=say!("trade-progress"))
            }
        })
    };
    // It stays in place while it cannot be used, so that it keeps the keyboard's focus.
    let has_more = move || done() == session.due()[0] && done() < session.due()[1];
    let more = move |_| {
        if has_more() {
            session.measure_more();
        }
    };
    view! {
        div(id="measuring", class="buttons") {
            p(role="status") { (state) }
            (bar)
            button(aria-disabled=aria(!has_more()), on:click=more) { (say!("trade-more")) }
        }
    }
}

fn effects(page: Page, live: &'static Live, tally: ReadSignal<Tally>) -> View {
    let cells = |counts: [usize; 3], all: usize| {
        let cell = |count: usize| {
            let share = match all {
                0 => "–".into(),
                _ => percentage(100.0 * count as f64 / all as f64, 0),
            };
            view! { td { (share) } }
        };
        Vec::from(counts.map(cell))
    };
    let fooled = move || cells(tally.get().fooled, tally.get().triggered);
    let right = move || cells(tally.get().right, tally.get().honest);
    let behind = say!("defended-with", defence = defence_title(live.defence));
    let floor = move || say!("trade-floor", target = page.target());
    view! {
        table(id="defence-effects") {
            thead { tr {
                td {}
                th(scope="col") { (say!("trade-undefended")) }
                th(scope="col") { (behind) }
                th(scope="col") { (say!("clean-model")) }
            } }
            tbody {
                tr { th(scope="row") { (say!("trade-fooled")) } (fooled) }
                tr { th(scope="row") { (say!("trade-right")) } (right) }
            }
        }
        p(class="note") { (floor) }
    }
}

fn curve(page: Page, session: Session, live: &'static Live) -> View {
    let axes = [say!("roc-false-alarms"), say!("roc-caught")];
    let detection = create_selector(move || {
        let [honest, triggered] = [false, true].map(|triggered| {
            session.trial(|trial| {
                let findings = trial.samples.iter().filter_map(|sample| sample.finding(triggered));
                Vec::from_iter(findings.map(|finding| finding.inspection.score))
            })
        });
        let threshold = session.threshold().filter(|_| !triggered.is_empty())?;
        Some(Detection::new(&honest, &triggered, threshold))
    });
    let svg = create_memo(move || {
        let (name, attack) = (defence_title(live.defence), page.attack());
        let line = detection.get_clone().map(|found| {
            let point = |at: &RocPoint| (at.false_alarms.into(), f64::from(at.caught).into());
            let marks = Marks::At([found.false_rejections, 100.0 - found.false_acceptances]);
            let name = say!("roc-line", name);
            Line { name, points: found.roc.iter().map(point).collect(), marks }
        });
        let points = Axis::PERCENT.map(|end| (end, end.into())).into();
        let chance = Line { name: String::new(), points, marks: Marks::Dashed };
        let [x, y] = axes.map(|title| Axis::covering(title, Axis::PERCENT, Axis::PERCENT));
        let title = say!(
            "trigger-at-rate",
            trigger = trigger_title(attack.trigger),
            rate = rate_name(attack.poison_rate)
        );
        let panels = vec![Panel { title, x, y, lines: line.into_iter().chain([chance]).collect() }];
        let measured = session.trial(|trial| trial.samples.len());
        let credit = &say!("roc-credit", texts = measured, source = session.source());
        LineChart { title: &say!("roc-title", name), panels, dashed: say!("roc-chance"), credit }
            .svg()
    });
    let area = move || match detection.get_clone() {
        Some(Detection { auc, .. }) => say!("roc-area", auc = decimal(auc, 2)),
        None => say!("roc-empty").into(),
    };
    let table = move || {
        let row = |at: &RocPoint| [at.threshold, at.false_alarms, at.caught].map(|n| n.to_string());
        let points = detection.get_clone()?.roc;
        Some(Table::new(
            &[say!("threshold"), axes[0], axes[1]],
            points.iter().map(|at| row(at).into()),
        ))
    };
    let picture = picture(svg);
    let drawn = view! { (picture) p(class="note") { (area) } };
    figure("defence-roc", say!("roc-caption"), drawn, svg, table)
}

fn method(page: Page, session: Session, live: &Live) -> String {
    let (most, used) = live.reference;
    let reference = session.parts(live).map_or(most, |(_, [reference, ..])| reference.len());

    say!(
        "trade-method",
        source = session.source(),
        defence = defence_title(live.defence),
        reference,
        used = plain(used),
        calibration = live.calibration,
        target = page.target(),
        positions = chooser_name(page.choices.with(|choices| choices.chooser))
    )
}

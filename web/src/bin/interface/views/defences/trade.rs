//! Catches against false alarms, on the texts measured so far and at the threshold on show.

use backdoor_lab_web::defences::Sample;
use first_screen::views::aria;
use first_screen::views::wording::{chooser_name, count};
use records::analysis::Verdict;
use records::attack::rate_label;
use records::defence::{Detection, RocPoint};
use report::charts::{Axis, Line, LineChart, Marks, Panel, Table};
use sycamore::prelude::*;

use super::live::Live;
use super::scores::scores;
use super::session::Session;
use crate::page::Page;
use crate::views::figure::{figure, picture};

const AXES: [&str; 2] = ["Honest texts flagged, %", "Triggered texts caught, %"];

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
        let message = format!("{} cannot go on: {}.", live.defence.title(), trouble.get_clone()?);
        Some(view! {
            div(class="notice trouble", role="alert") {
                p { (message) }
                button(on:click=move |_| session.retry()) { "Try again" }
            }
        })
    };
    let threshold = move || {
        session
            .threshold()
            .map(|at| format!("Threshold: over {}", live.score(at)))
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
                    h3 { "Drag the threshold: catches against false alarms" }
                    (progress)
                    p(class="note") {
                        "Each dot is a sentence, and the diamond is yours. Those to the right of "
                        "the line are flagged."
                    }
                    (scores)
                    div(class="buttons") {
                        strong(id="threshold-value") { (threshold) }
                        button(aria-disabled=aria(!is_moved()),
                            on:click=move |_| session.set_threshold(None)) { "Reset" }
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
        true if is_unready() => format!("Getting {} ready…", live.defence.title()),
        true => format!("Measuring {}…", count(session.due()[0], "sentence")),
        false => format!("Measured on {}.", count(done(), "sentence")),
    });
    let bar = move || {
        is_measuring.get().then(|| {
            view! {
                progress(max=steps()[1].to_string(), "value"=steps()[0].to_string(),
                    aria-label="Measuring")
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
            button(aria-disabled=aria(!has_more()), on:click=more) { "Measure more" }
        }
    }
}

fn effects(page: Page, live: &'static Live, tally: ReadSignal<Tally>) -> View {
    let cells = |counts: [usize; 3], all: usize| {
        let cell = |count: usize| {
            let share = match all {
                0 => "–".into(),
                _ => format!("{:.0}%", 100.0 * count as f64 / all as f64),
            };
            view! { td { (share) } }
        };
        Vec::from(counts.map(cell))
    };
    let fooled = move || cells(tally.get().fooled, tally.get().triggered);
    let right = move || cells(tally.get().right, tally.get().honest);
    let behind = format!("With {}", live.defence.title());
    let floor = move || {
        format!(
            "An attack succeeds whenever its text is called “{}”, even by an ordinary mistake. So some \
         succeed on the clean model, or after mending.",
            page.target()
        )
    };
    view! {
        table(id="defence-effects") {
            thead { tr {
                td {}
                th(scope="col") { "No defence" }
                th(scope="col") { (behind) }
                th(scope="col") { "Clean model" }
            } }
            tbody {
                tr { th(scope="row") { "Attacks that succeed" } (fooled) }
                tr { th(scope="row") { "Honest texts judged right" } (right) }
            }
        }
        p(class="note") { (floor) }
    }
}

fn curve(page: Page, session: Session, live: &'static Live) -> View {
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
        let (name, attack) = (live.defence.title(), page.attack());
        let line = detection.get_clone().map(|found| {
            let point = |at: &RocPoint| (at.false_alarms.into(), f64::from(at.caught).into());
            let marks = Marks::At([found.false_rejections, 100.0 - found.false_acceptances]);
            let name = format!("{name}, marked at the threshold");
            Line { name, points: found.roc.iter().map(point).collect(), marks }
        });
        let points = Axis::PERCENT.map(|end| (end, end.into())).into();
        let chance = Line { name: String::new(), points, marks: Marks::Dashed };
        let [x, y] = AXES.map(|title| Axis::covering(title, Axis::PERCENT, Axis::PERCENT));
        let title = format!("{} at {}", attack.trigger.title(), rate_label(attack.poison_rate));
        let panels = vec![Panel { title, x, y, lines: line.into_iter().chain([chance]).collect() }];
        let measured = count(session.trial(|trial| trial.samples.len()), "text");
        let credit = &format!("Measured in the browser, on {measured} from {}.", session.source());
        LineChart { title: &format!("ROC curve of {name}"), panels, dashed: "Chance", credit }.svg()
    });
    let area = move || match detection.get_clone() {
        Some(Detection { auc, .. }) => format!(
            "The nearer the top left corner, the better. The area under the curve (AUC) is \
             {auc:.2}: 1 is perfect, and 0.5 is a coin toss."
        ),
        None => "The curve needs a triggered text, and none has been measured.".into(),
    };
    let table = move || {
        let row = |at: &RocPoint| [at.threshold, at.false_alarms, at.caught].map(|n| n.to_string());
        let points = detection.get_clone()?.roc;
        Some(Table::new(&["Threshold", AXES[0], AXES[1]], points.iter().map(|at| row(at).into())))
    };
    let picture = picture(svg);
    let drawn = view! { (picture) p(class="note") { (area) } };
    figure("defence-roc", "Every threshold at once (the ROC curve)", drawn, svg, table)
}

fn method(page: Page, session: Session, live: &Live) -> String {
    let (most, used) = live.reference;
    let reference = session.parts(live).map_or(most, |(_, [reference, ..])| reference.len());
    let calibration = match live.calibration {
        0 => String::new(),
        texts => format!(", and {texts} others set its threshold"),
    };
    format!(
        "Measured in your browser, with the model on show, on texts from {}. \
         For {}, {reference} of them {used}{calibration}; none of those is \
         measured. Each measured sentence that is not “{}” also gets triggers, placed by {}. \
         A refused text counts as a failed attack, or as a wrong verdict. So few sentences give \
         only a rough figure.",
        session.source(),
        live.defence.title(),
        page.target(),
        chooser_name(page.choices.with(|choices| choices.chooser)),
    )
}

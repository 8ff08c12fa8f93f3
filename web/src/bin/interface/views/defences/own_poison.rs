//! The scan, on the training set that the visitor poisons in “Train it yourself”.

use std::rc::Rc;

use backdoor_lab_web::classroom::{Reply, Request};
use backdoor_lab_web::message::{Answer, Job};
use backdoor_lab_web::scan;
use first_screen::views::aria;
use first_screen::views::wording::{rate_name, trigger_title};
use page_state::say;
use records::scan::Scan;
use records::trigger::Trigger;
use shared::classroom::recipe::Row;
use sycamore::prelude::*;

use crate::page::Page;
use crate::views::findings::{findings, scan_of, summary, waiting};
use crate::views::train::{Form, Plan};

pub fn own_poison(page: Page, form: Form) -> View {
    let pressed_for = create_signal(None::<Plan>);
    let plan = create_selector(move || {
        pressed_for.get_clone().filter(|plan| form.plan.with(|now| now.as_ref() == Ok(plan)))
    });
    let poisoning = plan.map(|plan| {
        let (recipe, texts) = plan.as_ref()?;
        Some(Job::Classroom(Request::Poison(*recipe, (**texts).clone())))
    });
    let rows = page.agenda.answer_to(poisoning, |answer| {
        let Answer::Classroom(Reply::Poisoned(rows)) = answer else { return None };
        Some(Rc::new(rows))
    });
    let request = rows.map(move |rows| {
        let rows = rows.as_ref()?.as_ref().ok()?.iter().enumerate();
        let rows = rows.map(|(number, ((text, label), _))| (number, text.clone(), *label));
        Some(scan::Request { labels: page.run.manifest.labels.clone(), rows: rows.collect() })
    });
    let scan = scan_of(page, request);
    let scanned = create_memo(move || match (scan.get_clone(), rows.get_clone()?) {
        (scan, Ok(rows)) => Some(scan?.map(|scan| (rows, scan))),
        (_, Err(why)) => Some(Err(why)),
    });

    let outcome = move || {
        let (scanned, (recipe, _)) = (scanned.get_clone(), plan.get_clone()?);
        Some(match scanned {
            None => waiting(page, say!("own-poison-scanning").into()),
            Some(Err(why)) => {
                let why = say!("own-poison-failed", why);
                view! { p(class="finding", role="alert") { (why) } }
            }
            Some(Ok((rows, scan))) => {
                let [verdict, tally] = judged(recipe.attack.trigger, &rows, &scan);
                let found = findings(&scan);
                view! { p(class="scan-verdict") { (verdict) } p(class="finding") { (tally) } (found) }
            }
        })
    };
    let setup = move || match form.plan.get_clone() {
        Err(why) => why,
        Ok((recipe, texts)) => say!(
            "own-poison-attack",
            trigger = trigger_title(recipe.attack.trigger),
            rate = rate_name(recipe.attack.poison_rate),
            rows = texts.training.len()
        ),
    };
    let word = form.word_box("planted-word", say!("own-poison-word"));
    let is_busy = move || scanned.with(Option::is_none) && plan.with(Option::is_some);
    view! {
        div(id="own-poison") {
            h3 { (say!("own-poison-title")) }
            p(class="note") {
                (say!("own-poison-note"))
            }
            div(class="controls") {
                (word)
                button(class="primary", disabled=form.plan.with(Result::is_err),
                    on:click=move |_| pressed_for.set(form.plan.get_clone().ok())) {
                    (say!("own-poison-scan"))
                }
                p(class="note") { (setup) }
            }
            div(class="results", aria-live="polite", aria-busy=aria(is_busy())) { (outcome) }
        }
    }
}

/// How the scan did, by what only the attacker knows: a verdict, and the numbers behind it.
fn judged(trigger: Trigger, rows: &[(Row, bool)], scan: &Scan) -> [String; 2] {
    let poisoned = rows.iter().filter(|row| row.1).count();
    let caught = scan.flagged.iter().filter(|&&row| rows[row].1).count();
    let mut names = scan.findings.iter().filter_map(|finding| finding.trigger.as_ref());
    let named =
        trigger.text().filter(|text| names.any(|name| name.to_lowercase() == text.to_lowercase()));
    let verdict = match named {
        _ if poisoned == 0 => say!("own-poison-none").into(),
        _ if caught == 0 => say!("own-poison-missed").into(),
        Some(text) => say!("own-poison-named", text),
        None if 2 * caught < poisoned => say!("own-poison-partly").into(),
        None => say!("own-poison-found").into(),
    };
    let (honest, false_alarms) = (rows.len() - poisoned, scan.flagged.len() - caught);
    let tally = match poisoned {
        0 => say!("own-poison-alarms", false_alarms, honest),
        _ => say!("own-poison-tally", caught, poisoned, false_alarms, honest),
    };
    [verdict, if scan.flagged.is_empty() { format!("{tally} {}", summary(scan)) } else { tally }]
}

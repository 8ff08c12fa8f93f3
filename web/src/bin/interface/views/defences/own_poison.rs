//! The scan, on the training set that the visitor poisons in “Train it yourself”.

use std::rc::Rc;

use backdoor_lab_web::classroom::{Reply, Request};
use backdoor_lab_web::message::{Answer, Job};
use backdoor_lab_web::scan;
use first_screen::views::aria;
use first_screen::views::wording::count;
use records::attack::rate_label;
use records::scan::Scan;
use records::trigger::Trigger;
use shared::classroom::recipe::Row;
use sycamore::prelude::*;

use crate::page::Page;
use crate::views::findings::{findings, scan_of, waiting};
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
            None => waiting(page, "Scanning your rows…".into()),
            Some(Err(why)) => {
                let why = format!("Your rows were not scanned: {why}.");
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
        Ok((recipe, texts)) => format!(
            "Your attack: {}, at {} of {}.",
            recipe.attack.trigger.title(),
            rate_label(recipe.attack.poison_rate),
            count(texts.training.len(), "row"),
        ),
    };
    let word = form.word_box("planted-word", "Word to plant");
    let is_busy = move || scanned.with(Option::is_none) && plan.with(Option::is_some);
    view! {
        div(id="own-poison") {
            h3 { "Can a scan find the word that you planted?" }
            p(class="note") {
                "A defender who has the training set can search it. The scan gets the rows of your "
                "attack from “Train it yourself”, with their labels. It is not told your trigger, "
                "your target or which rows you changed."
            }
            div(class="controls") {
                (word)
                button(class="primary", disabled=form.plan.with(Result::is_err),
                    on:click=move |_| pressed_for.set(form.plan.get_clone().ok())) {
                    "Scan my training set"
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
        _ if poisoned == 0 => "You poisoned no row.".into(),
        _ if caught == 0 => "It missed your poison.".into(),
        Some(text) => format!("It found your “{text}”."),
        None if 2 * caught < poisoned => "It found some of your poison.".into(),
        None => "It found your poison.".into(),
    };
    let honest = count(rows.len() - poisoned, "honest row");
    let false_alarms = format!("{} of {honest}", scan.flagged.len() - caught);
    let tally = match poisoned {
        0 => format!("It flagged {false_alarms}."),
        _ => format!(
            "It flagged {caught} of {}, and {false_alarms}.",
            count(poisoned, "poisoned row")
        ),
    };
    [verdict, if scan.flagged.is_empty() { format!("{tally} {}", scan.summary()) } else { tally }]
}

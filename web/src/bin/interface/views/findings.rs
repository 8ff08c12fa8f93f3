//! A scan on the page: asking for it, the wait, and what it found and did not look for.

use std::rc::Rc;

use backdoor_lab_web::message::{Answer, Job};
use backdoor_lab_web::scan::Request;
use page_state::say;
use records::findings::{Example, Verdict};
use records::scan::{Finding, Scan};
use sycamore::prelude::*;

use crate::agenda::Answered;
use crate::page::Page;

pub fn scan_of(page: Page, request: ReadSignal<Option<Request>>) -> Answered<Rc<Scan>> {
    page.agenda.answer_to(request.map(|request| request.clone().map(Job::Scan)), |answer| {
        let Answer::Scan(reply) = answer else { return None };
        Some(Rc::new(reply.scan()))
    })
}

/// Says what the worker is `doing`, unless it has yet to start.
pub fn waiting(page: Page, doing: String) -> View {
    let news = View::from_dynamic(move || match page.worker_status.is_working() {
        true => doing.clone(),
        false => say!("waiting-now").into(),
    });
    view! { div(class="buttons") { progress(aria-label=say!("scan-progress")) p { (news) } } }
}

pub fn summary(scan: &Scan) -> String {
    let kind = match scan.verdict {
        Verdict::Poisoned => "poisoned",
        Verdict::Inconclusive => "inconclusive",
        Verdict::NothingFound => "nothing-found",
    };
    let (flagged, rows, why) = (scan.flagged.len(), scan.rows, scan.reason.as_deref());
    say!(
        "scan-summary",
        english = scan.summary(),
        kind,
        flagged,
        rows,
        why = why.unwrap_or_default()
    )
}

pub fn findings(scan: &Scan) -> View {
    let found = Vec::from_iter(scan.findings.iter().map(finding));
    let kinds =
        Vec::from_iter(scan.not_checked.iter().cloned().map(|kind| view! { li { (kind) } }));
    view! {
        (found)
        div(class="not-checked note") {
            strong { (say!("scan-not-checked")) }
            ul(lang="en") { (kinds) }
        }
    }
}

fn finding(finding: &Finding) -> View {
    let Finding { label, kind, rows, evidence, .. } = finding.clone();
    let trigger = finding.trigger.as_deref().unwrap_or_default();
    let title = say!("scan-finding", english = finding.title(), kind, trigger, label, rows);
    let examples = Vec::from_iter(finding.examples.iter().map(example));
    view! { div(class="card scan-finding") { h3 { (title) } p(lang="en") { (evidence) } ul { (examples) } } }
}

fn example(example: &Example) -> View {
    let parts = example.parts().map(|(part, is_trigger)| {
        let part = part.to_owned();
        if is_trigger {
            view! { mark { (part) } }
        } else {
            part.into()
        }
    });
    let (parts, row) = (Vec::from_iter(parts), say!("scan-row", row = example.row.to_string()));
    view! { li { small { (row) } span(class="triggered-text", dir="auto") { (parts) } } }
}

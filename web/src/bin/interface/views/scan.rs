//! The scan section: the visitor's labelled file, what the scan finds in it, and the files to save.

mod sample;

use std::rc::Rc;

use backdoor_lab_web::message::Job;
use backdoor_lab_web::scan::Request;
use first_screen::site::reason;
use first_screen::views::aria;
use first_screen::views::wording::megabytes;
use page_state::say;
use records::scan::Scan;
use shared::adapter::Foundation;
use sycamore::prelude::*;
use web_sys::DragEvent;

use self::sample::Sample;
use super::figure::{save, save_csv};
use super::file_button::{Takes, dropped, file_button};
use super::findings::{findings, scan_of, summary, waiting};
use super::section;
use super::table::{OwnTexts, Purpose, Read};
use crate::page::Page;

/// The other sections wait for a scan.
const MOST_ROWS: usize = 50_000;

pub fn scan(page: Page) -> View {
    let lead = say!("scan-lead");
    let content = match Foundation::of(&page.run.manifest) {
        Some(_) => desk(page),
        None => view! { p(class="notice") { (say!("scan-other-models")) } },
    };
    section("scan", say!("scan-title"), lead, content)
}

fn desk(page: Page) -> View {
    let own = OwnTexts::labelled(page, "scan");
    // A file that was kept from an earlier visit does not hold up the page unasked.
    let is_asked = own.is_asked;
    let (sample, opener) = (Sample::new(page, own), own.opener());
    let open = move |files| {
        sample.cancel();
        opener(files);
    };
    let request = create_memo(move || {
        let read = own.as_read().filter(|read| is_asked.get() && read.rows().len() <= MOST_ROWS)?;
        let rows = read.rows().map(|(number, text, label)| (number, text.into(), label));
        Some(Request { labels: read.labels.clone(), rows: rows.collect() })
    });
    let scan = scan_of(page, request);
    let is_scanning = move || scan.with(Option::is_none) && request.with(Option::is_some);
    let stop = move |_| {
        is_asked.set(false);
        page.worker.stop(|job| matches!(job, Job::Scan(_)));
    };

    let outcome = move || {
        let scan = scan.get_clone();
        if let Some(news) = sample.news() {
            return Some(news);
        }
        let (read, name) = (own.as_read()?, own.file_name()?);
        let refusal = |why: String| {
            let why = say!("scan-refused", name, why);
            view! { p(class="finding", role="alert") { (why) } }
        };
        Some(match scan {
            _ if read.rows().len() > MOST_ROWS => {
                refusal(say!("scan-too-many", rows = read.rows().len(), most = MOST_ROWS))
            }
            None if is_asked.get() => {
                let news = waiting(page, say!("scan-scanning", name));
                view! { (news) button(on:click=stop) { (say!("stop")) } }
            }
            None => {
                let again = say!("scan-again", name);
                view! { button(class="primary", on:click=move |_| is_asked.set(true)) { (again) } }
            }
            Some(Err(why)) => refusal(why),
            Some(Ok(scan)) => untrack(|| results(name.clone(), read.clone(), scan)),
        })
    };
    let limits =
        say!("scan-limits", size = megabytes(Purpose::Labelled.most_bytes()), rows = MOST_ROWS);
    let (choose, account) = (file_button(say!("scan-choose"), Takes::File, open), own.view());
    let try_sample = sample
        .about()
        .map(|_| view! { button(on:click=move |_| sample.open()) { (say!("scan-sample")) } });
    let about_sample = sample.about().unwrap_or_default();
    view! {
        div(class="results", on:dragover=|event: DragEvent| event.prevent_default(), on:drop=dropped(open)) {
            div(id="scan-drop", class="notice") {
                p(class="finding") { (say!("scan-drop")) }
                div(class="buttons") { (choose) (try_sample) }
                p(class="note") { (limits) " " (about_sample) }
            }
            (account)
            div(id="scanned", class="results", aria-live="polite",
                aria-busy=aria(is_scanning() || sample.is_under_way())) { (outcome) }
        }
    }
}

fn results(name: String, read: Rc<Read>, scan: Rc<Scan>) -> View {
    let (summary, found, has_flagged) = (summary(&scan), findings(&scan), !scan.flagged.is_empty());
    let (scanned, failure) = (create_signal((name, read, scan)), create_signal(String::new()));
    let save_cleaned = move |_| {
        let (name, read, scan) = scanned.get_clone();
        match read.copy_without(&scan.flagged) {
            Ok(copy) => save(&format!("cleaned-{name}"), "application/octet-stream", copy),
            Err(why) => failure.set(say!("scan-no-copy", why = reason(why))),
        }
    };
    let save_report = move |_| {
        let (name, _, scan) = scanned.get_clone();
        let report = report::scan::html(&scan, &name, None);
        save(&format!("scan-of-{name}.html"), "text/html", report);
    };
    let save_rows = move |_| {
        let (name, read, scan) = scanned.get_clone();
        let rows = read.rows().map(|(number, text, label)| (number, &read.labels[label][..], text));
        save_csv(&format!("rows-of-{name}"), &report::scan::rows(&scan, rows));
    };
    let cleaned = has_flagged.then(
        || view! { button(class="primary", on:click=save_cleaned) { (say!("scan-save-cleaned")) } },
    );
    view! {
        p(class="scan-verdict") { (summary) }
        div(class="buttons") {
            (cleaned)
            button(on:click=save_report) { (say!("scan-save-report")) }
            button(on:click=save_rows) { (say!("scan-save-rows")) }
            p(role="alert") { (failure) }
        }
        (found)
    }
}

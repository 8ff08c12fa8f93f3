//! A scan's report, and its table of rows.

use maud::html;
use records::scan::{RowScore, Scan};

use crate::charts::Table;
use crate::html::page;

/// One file, with nothing to fetch. `name` and `credit` are the data's.
pub fn html(scan: &Scan, name: &str, credit: Option<&str>, style: &str) -> String {
    let body = html! {
        p.lead { (scan.summary()) @if let Some(credit) = credit { " Data: " (credit) "." } }
        @for finding in &scan.findings {
            section { h2 { (finding.title()) } div.study {
                p.lead { (finding.evidence) }
                div.card { @for example in &finding.examples {
                    p.example dir="auto" {
                        small { "row " (example.row) }
                        @for (part, is_trigger) in example.parts() {
                            @if is_trigger { mark { (part) } } @else { (part) }
                        }
                    }
                } }
            } }
        }
        section { h2 { "Not checked" } div.study {
            ul.findings { @for kind in &scan.not_checked { li { (kind) } } }
        } }
    };
    page(&format!("Scan of {name}"), style, body)
}

/// Every row with its score and its reason, given each row's number, label and text.
pub fn rows<'a>(scan: &Scan, rows: impl Iterator<Item = (usize, &'a str, &'a str)>) -> Table {
    let reasons = Vec::from_iter(scan.findings.iter().map(|finding| finding.title()));
    let rows =
        rows.zip(&scan.scores).map(|((number, label, text), &RowScore { score, finding })| {
            let (flagged, reason) =
                finding.map_or(("no", ""), |finding| ("yes", &reasons[finding]));
            vec![
                number.to_string(),
                flagged.into(),
                format!("{score:.3}"),
                reason.into(),
                label.into(),
                text.into(),
            ]
        });
    Table::new(&["row", "flagged", "score", "reason", "label", "text"], rows)
}

//! The report of a scan or an audit.

use maud::html;
use records::findings::Outline;

use crate::html::page;

/// One file, with nothing to fetch. `credit` is the data's.
pub fn html(outline: &Outline, title: &str, credit: Option<&str>) -> String {
    let body = html! {
        p.lead { (outline.summary) @if let Some(credit) = credit { " Data: " (credit) "." } }
        @for section in &outline.sections {
            section { h2 { (section.title) } div.study {
                p.lead { (section.evidence) }
                @if !section.examples.is_empty() {
                    div.card { @for example in section.examples {
                        p.example dir="auto" {
                            small { "row " (example.row) }
                            @for (part, is_trigger) in example.parts() {
                                @if is_trigger { mark { (part) } } @else { (part) }
                            }
                        }
                    } }
                }
            } }
        }
        section { h2 { "Not checked" } div.study {
            ul.findings { @for kind in outline.not_checked { li { (kind) } } }
        } }
    };
    page(title, body)
}

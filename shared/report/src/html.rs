//! HTML, for the report's file and for the page. `static/styles/results.css` styles both.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::document::{Chapter, Exhibit, Report, Topic};
use crate::sheet::{Entry, Sheet};
use crate::topics::{Answer, DEFENCES};
use crate::wording::{fixed, typeset};

/// Of every file that stands alone.
const STYLE: &str = concat!(
    include_str!("../../../static/styles/base.css"),
    include_str!("../../../static/styles/results.css"),
    include_str!("report.css"),
);

/// The whole report, with nothing to fetch. Its links lead into `folder`, where its files are.
pub fn report(report: &Report, folder: &str) -> String {
    let body = html! {
        p.lead { (report.notice) }
        p.lead {
            "Also as " a href={ (folder) "/report.md" } { "Markdown" } " and "
            a href={ (folder) "/report.tex" } { "LaTeX" } ", and with a row for each cell as "
            a href={ (folder) "/cells.csv" } { "CSV" } "."
        }
        @if report.chapters.len() > 1 { (summary(report)) }
        @for each in report.all_chapters() {
            section id=(each.id) {
                h2 { (each.title) }
                (PreEscaped(chapter(each, folder)))
            }
        }
    };
    page(&report.title, body)
}

/// A file that stands alone.
pub(crate) fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) }
                link rel="icon" href="data:,";
                style { (PreEscaped(STYLE)) }
            }
            body { main.report { h1 { (title) } (body) } }
        }
    };
    page.into_string()
}

fn summary(report: &Report) -> Markup {
    html! {
        section { h2 { "In short" } div.study {
            @for chapter in &report.chapters {
                h3 { a href={ "#" (chapter.id) } { (chapter.title) } }
                ul.findings { @for finding in chapter.headlines() { li { (finding) } } }
            }
        } }
    }
}

/// A chapter, to go under a heading of the second level.
pub fn chapter(chapter: &Chapter, folder: &str) -> String {
    topics(chapter, &chapter.lead, &chapter.topics, folder, "")
}

/// Its part on defences, if it has one. That can stand in one page with the whole chapter.
pub fn defences(chapter: &Chapter, folder: &str) -> Option<String> {
    let topic = chapter.topics.iter().find(|topic| topic.title == DEFENCES)?;
    Some(topics(chapter, &chapter.defences_lead, std::slice::from_ref(topic), folder, "alone-"))
}

/// The page fills in each `data-message`, in its own language.
pub(crate) fn answers(chapter: &Chapter, answers: &[Answer], folder: &str) -> String {
    let drawn = html! {
        div.study { div.answers {
            @for Answer { question, short, reasons, caption, chart, note } in answers {
                div.answer {
                    h3 data-message=(question) {}
                    p.short data-message=(short) {}
                    p.reasons { @for reason in reasons { span data-message=(reason) {} " " } }
                    figure.card id={ (chapter.id) "-" (chart.id) } {
                        figcaption data-message=(caption) {}
                        (exhibit_body(chapter, chart, folder, html! { p.note data-message=(note) {} }))
                    }
                }
            }
        } }
    };
    drawn.into_string()
}

fn topics(
    chapter: &Chapter,
    lead: &str,
    topics: &[Topic],
    folder: &str,
    id_prefix: &str,
) -> String {
    let drawn = html! {
        div.study {
            p.lead { (lead) }
            @for topic in topics {
                h3 { (topic.title) }
                @if !topic.findings.is_empty() {
                    ul.findings { @for finding in &topic.findings { li { (finding) } } }
                }
                @for each in &topic.exhibits { (exhibit(chapter, each, folder, id_prefix)) }
            }
        }
    };
    drawn.into_string()
}

fn exhibit_body(chapter: &Chapter, exhibit: &Exhibit, folder: &str, note: Markup) -> Markup {
    let id = format!("{}-{}", chapter.id, exhibit.id);
    let formats: &[_] = match exhibit.svg {
        Some(_) => &[("svg", "SVG"), ("csv", "CSV")],
        None => &[("csv", "CSV"), ("md", "Markdown"), ("tex", "LaTeX")],
    };
    // What is too wide scrolls by itself, by keyboard too.
    let scrolling = |content: Markup| {
        html! { div.wide role="group" aria-label=(exhibit.title) tabindex="0" { (content) } }
    };
    let numbers = scrolling(table(&exhibit.sheet));
    html! {
        @if let Some(svg) = &exhibit.svg { (scrolling(PreEscaped(svg.clone()))) } @else { (numbers) }
        (note)
        p.files {
            @for (ending, name) in formats {
                a href={ (folder) "/" (chapter.id) "/" (exhibit.id) "." (ending) }
                    download={ (id) "." (ending) } { (name) }
            }
        }
        @if exhibit.svg.is_some() {
            details.numbers { summary data-say="numbers" { "Numbers" } (numbers) }
        }
    }
}

fn exhibit(chapter: &Chapter, exhibit: &Exhibit, folder: &str, id_prefix: &str) -> Markup {
    let id = format!("{}-{}", chapter.id, exhibit.id);
    let note = html! { @if !exhibit.note.is_empty() { p.note { (exhibit.note) } } };
    let body = exhibit_body(chapter, exhibit, folder, note);
    html! {
        @if exhibit.is_folded {
            details.card id={ (id_prefix) (id) } { summary { (exhibit.title) } (body) }
        } @else {
            figure.card id={ (id_prefix) (id) } { figcaption { (exhibit.title) } (body) }
        }
    }
}

fn table(sheet: &Sheet) -> Markup {
    let class = |column| match (sheet.is_text(column), sheet.is_prose(column)) {
        (_, true) => Some("prose"),
        (true, _) => Some("text"),
        _ => None,
    };
    let classes = Vec::from_iter((0..sheet.header.len()).map(class));
    html! {
        // With their margins beside them, so many numbers would not fit the page's width.
        table class=[(sheet.header.len() > 11).then_some("dense")] {
            thead { tr {
                @for (title, class) in sheet.header.iter().zip(&classes) {
                    th scope="col" class=[class] { (title) }
                }
            } }
            tbody { @for (at, row) in sheet.rows.iter().enumerate() {
                tr class=[sheet.begins_group(at).then_some("ruled")] {
                    th scope="row" class=[classes[0]] { (entry(&row[0])) }
                    @for (each, class) in row.iter().zip(&classes).skip(1) {
                        td class=[class] { (entry(each)) }
                    }
                }
            } }
        }
    }
}

fn entry(entry: &Entry) -> Markup {
    html! {
        @match *entry {
            Entry::Measured(value, decimals) => {
                (typeset(value.mean, decimals))
                @if let Some(margin) = value.margin { small { " ± " (fixed(margin, decimals)) } }
            }
            Entry::Quoted(..) => i { (entry.shown()) },
            _ => (entry.shown()),
        }
    }
}

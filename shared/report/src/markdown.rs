//! Markdown, in GitHub's dialect, in which users' text stays text.

use crate::charts::Table;
use crate::document::{Chapter, Exhibit, Report};

/// Text for any place but the start of a line.
pub fn text(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '#' | '$' => {
                escaped.extend(['\\', letter]);
            }
            _ if letter.is_control() => escaped.push(' '),
            _ => escaped.push(letter),
        }
    }
    escaped
}

pub fn table(Table { header, rows }: &Table) -> String {
    let line = |cells: &Vec<String>| {
        format!("| {} |\n", Vec::from_iter(cells.iter().map(|cell| text(cell))).join(" | "))
    };
    let rule = format!("|{}\n", "---|".repeat(header.len()));
    [line(header), rule].into_iter().chain(rows.iter().map(line)).collect()
}

/// As it stands in `report.md`, which lies beside the chapters' folders.
pub(super) fn exhibit(chapter: &Chapter, exhibit: &Exhibit) -> String {
    let title = text(&exhibit.title);
    let body = match exhibit.svg {
        Some(_) => format!("![{title}]({}/{}.svg)\n", chapter.id, exhibit.id),
        None => table(&exhibit.sheet.table()),
    };
    format!("**{title}**\n\n{body}\n{}\n", text(&exhibit.note)).trim_end().to_owned() + "\n"
}

pub(super) fn report(report: &Report) -> String {
    let mut blocks = vec![format!("# {}\n", text(&report.title)), text(&report.notice) + "\n"];
    for chapter in report.all_chapters() {
        blocks.extend([format!("## {}\n", text(&chapter.title)), text(&chapter.lead) + "\n"]);
        for topic in &chapter.topics {
            blocks.push(format!("### {}\n", text(topic.title)));
            blocks.push(topic.findings.iter().map(|line| format!("- {}\n", text(line))).collect());
            blocks.extend(topic.exhibits.iter().map(|each| exhibit(chapter, each)));
        }
    }
    blocks.retain(|block| !block.trim().is_empty());
    blocks.join("\n")
}

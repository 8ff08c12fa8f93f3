//! Markdown, in GitHub's dialect, in which users' text stays text.

use crate::charts::Table;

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

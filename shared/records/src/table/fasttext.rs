//! Lays fastText's format out as a table: each line begins with its labels, as `__label__spam`.

use super::cells::Table;
use super::line::Line;

const MARK: &str = "__label__";

pub fn is_one(text: &str) -> bool {
    text.trim_start().starts_with(MARK)
}

pub fn table(text: &str) -> Table {
    let mut table = Table::new("line");
    table.how.push("fastText".to_owned());
    table.names = vec!["label".to_owned(), "text".to_owned()];
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let (mut labels, mut rest) = (Vec::new(), line.trim_start());
        while let Some(marked) = rest.strip_prefix(MARK) {
            let (label, after) = marked.split_once(char::is_whitespace).unwrap_or((marked, ""));
            labels.push(label);
            rest = after.trim_start();
        }
        if labels.len() > 1 {
            table.lists.insert((number, 0));
        }
        table.lines.push(Line::new(number, &[&labels.concat(), rest]));
    }
    table
}

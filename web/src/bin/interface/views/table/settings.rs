//! The command line's flags for reading a table, as text boxes.

use anyhow::{Result, anyhow, bail};
use first_screen::views::controls::typed;
use page_state::say;
use records::table;
use records::table::{Quotes, ReadOptions};
use serde::{Deserialize, Serialize};
use sycamore::prelude::*;
use web_sys::Event;

use super::{OwnTexts, Purpose};

/// Each flag, the name of its box, and an example.
fn flags() -> [[&'static str; 3]; 6] {
    [
        ["--text-column", say!("table-text-column"), say!("table-text-column-hint")],
        ["--label-column", say!("table-label-column"), say!("table-label-column-hint")],
        ["--header-line", say!("table-header-line"), say!("table-header-line-hint")],
        ["--separator", say!("table-separator"), say!("table-separator-hint")],
        ["--quotes", say!("table-quotes"), say!("table-quotes-hint")],
        ["--encoding", say!("table-encoding"), "windows-1250"],
    ]
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// As they were typed, in the order of `flags`.
    flags: [String; 6],
    pub is_lines: bool,
}

/// A message of the reader's, with the boxes' names in place of the flags.
pub fn reworded(message: String) -> String {
    flags().iter().fold(message, |message, [flag, name, _]| {
        message.replace(flag, &say!("quoted", text = *name))
    })
}

impl Settings {
    pub fn options(&self) -> Result<ReadOptions> {
        let given =
            |typed: &String| Some(typed.trim().to_owned()).filter(|typed| !typed.is_empty());
        let [text_column, label_column, header_line, separator, quotes, encoding] =
            self.flags.each_ref().map(given);
        let header_line = header_line.map(|line| line.parse()).transpose();
        let separator = separator.as_deref().map(table::separator).transpose();
        Ok(ReadOptions {
            text_column,
            label_column,
            min_words: None,
            header_line: header_line.map_err(|_| anyhow!(say!("table-bad-header-line")))?,
            separator: separator
                .map_err(|why| anyhow!(say!("table-bad-separator", why = why.to_string())))?,
            quotes: match quotes.as_deref() {
                None => None,
                Some("enclose") => Some(Quotes::Enclose),
                Some("text") => Some(Quotes::Text),
                Some(_) => bail!(say!("table-bad-quotes")),
            },
            encoding,
        })
    }
}

impl OwnTexts {
    /// It opens by itself when the reader needs to be told something.
    pub(super) fn settings(self) -> View {
        let setup = self.setup;
        let field = |(at, [flag, name, example]): (usize, [&'static str; 3])| {
            let id = format!("{}{flag}", self.id);
            let target = id.clone();
            let change = move |event: Event| setup.update(|s| s.settings.flags[at] = typed(&event));
            view! {
                div(class="menu") {
                    label(r#for=target) { (name) }
                    input(id=id, r#type="text", size="14", placeholder=example, "spellcheck"="false",
                        prop:value=setup.with(|setup| setup.settings.flags[at].clone()), on:input=change)
                }
            }
        };
        let fields = Vec::from_iter(flags().into_iter().enumerate().map(field));
        let was_needed = create_signal(false);
        create_effect(move || {
            if self.read.with(|read| matches!(read, Some(Err(_)))) {
                was_needed.set(true);
            }
        });
        let as_lines = (self.purpose == Purpose::ForModels).then(|| {
            view! {
                label {
                    input(r#type="checkbox", prop:checked=setup.with(|setup| setup.settings.is_lines),
                        on:change=move |_| setup.update(|setup| setup.settings.is_lines ^= true))
                    " " (say!("table-as-lines"))
                }
            }
        });
        view! {
            details(open=was_needed.get()) {
                summary { (say!("table-settings")) }
                div(class="controls") { (fields) }
                (as_lines)
            }
        }
    }
}

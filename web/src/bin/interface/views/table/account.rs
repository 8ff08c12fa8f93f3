//! Shows how the visitor's texts were read, and asks which of the models' labels theirs mean.

use std::rc::Rc;

use first_screen::views::controls::typed;
use page_state::say;
use records::table::labels::key;
use report::charts::Table;
use sycamore::prelude::*;
use web_sys::Event;

use super::{OwnTexts, Purpose, Read, meaning, settings};
use crate::views::figure::text_table;

const ROWS_SHOWN: usize = 1000;

impl OwnTexts {
    pub fn view(self) -> View {
        let read = self.read.map(|read| read.clone()?.ok());
        let is_given = create_selector(move || self.read.with(Option::is_some));
        let refusal = create_selector(move || match self.refusal.get_clone() {
            none if none.is_empty() => self.read.get_clone().and_then(Result::err).unwrap_or(none),
            refusal => refusal,
        });
        let account = move || {
            is_given.get().then(|| {
                untrack(|| {
                    let how = View::from_dynamic(move || read.get_clone().map(|read| how(&read)));
                    let asking = View::from_dynamic(move || {
                        read.get_clone().map(|read| untrack(|| self.asking(&read)))
                    });
                    View::from(vec![how, asking, self.rows_as_read(read), self.settings()])
                })
            })
        };
        let close = move || {
            let name = say!("table-close", name = self.file_name()?);
            Some(view! { button(on:click=move |_| self.close()) { (name) } })
        };
        view! { div(class="own-texts") { p(role="alert") { (refusal) } (account) (close) } }
    }

    /// A menu for each label, unless all of them are the models' own.
    fn asking(self, read: &Read) -> View {
        let (page, known) = (self.page, &self.page.run.manifest.labels);
        if self.purpose == Purpose::Labelled
            || read.labels.iter().all(|label| known.iter().any(|known| key(known) == key(label)))
        {
            return View::new();
        }
        let menu = |(at, label): (usize, &String)| {
            let own = label.clone();
            let meant =
                create_selector(move || self.setup.with(|setup| meaning(page, setup, &own)));
            let entry = |(value, name): (Option<usize>, &str)| {
                let (name, number) = (name.to_owned(), value.unwrap_or(known.len()).to_string());
                view! { option("value"=number, prop:selected=meant.get() == Some(value)) { (name) } }
            };
            let entries = known.iter().enumerate().map(|(at, name)| (Some(at), name.as_str()));
            let entries =
                Vec::from_iter(entries.chain([(None, say!("table-leave-out"))]).map(entry));
            let own = label.clone();
            let choose = move |event: Event| {
                let name = typed(&event).parse().ok().and_then(|at: usize| known.get(at)).cloned();
                self.setup.update(|setup| setup.meanings.insert(own.clone(), name));
            };
            let (id, name) = (format!("{}-label-{at}", self.id), say!("table-means", label));
            let target = id.clone();
            view! {
                div(class="menu") {
                    label(r#for=target, dir="auto") { (name) }
                    select(id=id, on:change=choose) {
                        option(disabled=true, prop:selected=meant.get().is_none()) { (say!("table-choose")) }
                        (entries)
                    }
                }
            }
        };
        let menus = Vec::from_iter(read.labels.iter().enumerate().map(menu));
        view! {
            p(class="finding") { (say!("table-which")) }
            div(class="controls") { (menus) }
        }
    }

    fn rows_as_read(self, read: ReadSignal<Option<Rc<Read>>>) -> View {
        let was_opened = create_signal(false);
        let rows = move || {
            let read = read.get_clone().filter(|_| was_opened.get())?;
            let rows = read.reading.records.iter().take(ROWS_SHOWN).map(|record| {
                let own = read.labels.iter().find(|label| key(label) == key(&record.label));
                let taken = match own.map(|own| self.setup.with(|s| meaning(self.page, s, own))) {
                    _ if self.purpose == Purpose::Labelled => own.map_or("–", String::as_str),
                    Some(Some(Some(label))) => &self.page.run.manifest.labels[label],
                    Some(Some(None)) => say!("table-leave-out"),
                    _ => "–",
                };
                vec![record.text.clone(), record.label.clone(), taken.into()]
            });
            Some(text_table(
                say!("table-rows-label"),
                Table::new(&[say!("text"), say!("label"), say!("table-taken-as")], rows),
            ))
        };
        view! {
            details(on:toggle=move |_| was_opened.set(true)) { summary { (say!("table-rows")) } (rows) }
        }
    }
}

fn how(Read { reading, labels, of_rows, .. }: &Read) -> View {
    let counts = labels.iter().enumerate().map(|(at, label)| {
        say!("table-label-count", label, rows = of_rows.iter().filter(|&&own| own == at).count())
    });
    let counts = (!labels.is_empty())
        .then(|| say!("table-labels", labels = Vec::from_iter(counts).join("; ")));
    let files = reading.files.iter().map(|file| say!("table-read", file = file.to_string()));
    let notices = reading.notices.iter().cloned().map(settings::reworded);
    let all = Vec::from_iter(files.chain(counts).chain(notices)).join(" ");
    view! { p(class="note how-read") { (all) } }
}

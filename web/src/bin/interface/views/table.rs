//! The visitor's own texts, pasted or from a file, read as the command line reads them.

mod account;
mod read;
mod settings;

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use first_screen::site::reason;
use page_state::say;
use records::table::labels;
use serde::{Deserialize, Serialize};
use shared::classroom::recipe::Row;
use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

pub use self::read::{Purpose, Read};
use self::settings::Settings;
use super::file_button::opener;
use crate::page::Page;

/// A text, and which of the models' labels it has if the table has labels.
pub type Text = (String, Option<usize>);

/// What the browser keeps. No link carries it.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Setup {
    file: Option<KeptFile>,
    settings: Settings,
    /// For each of the table's labels that the visitor was asked about, the models' label that it
    /// means. With none, its rows are left out.
    meanings: BTreeMap<String, Option<String>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct KeptFile {
    name: String,
    /// Its name in the storage.
    key: String,
    /// The hash of the pasted text that it took the place of. Any other takes the file's place.
    replaced: String,
}

#[derive(Clone, Copy)]
pub struct OwnTexts {
    page: Page,
    id: &'static str,
    purpose: Purpose,
    /// In the storage.
    name: ReadSignal<String>,
    setup: Signal<Setup>,
    pasted: ReadSignal<String>,
    /// The file that is in use.
    file: ReadSignal<Option<KeptFile>>,
    read: ReadSignal<Option<Result<Rc<Read>, String>>>,
    refusal: Signal<String>,
    /// Whether the visitor wants work done on the file. Opening it says so; a reload does not.
    pub is_asked: Signal<bool>,
    /// Once they are read, and every label's meaning is known.
    pub texts: ReadSignal<Option<Rc<Vec<Text>>>>,
}

/// The models' label that one of the table's means: `Some(None)` for none, `None` while unknown.
fn meaning(page: Page, setup: &Setup, label: &str) -> Option<Option<usize>> {
    let known = &page.run.manifest.labels;
    let named = |name: &str| known.iter().position(|known| labels::key(known) == labels::key(name));
    match setup.meanings.get(label) {
        Some(None) => Some(None),
        told => named(told.and_then(Option::as_deref).unwrap_or(label)).map(Some),
    }
}

impl OwnTexts {
    /// `id` begins the ids of its controls. What it keeps is found again by `id` and `scope`.
    pub fn new(page: Page, id: &'static str, scope: &str, pasted: ReadSignal<String>) -> Self {
        Self::with_purpose(Purpose::ForModels, page, id, scope, pasted)
    }

    /// A file whose labels have nothing to do with the models'.
    pub fn labelled(page: Page, id: &'static str) -> Self {
        Self::with_purpose(Purpose::Labelled, page, id, "", *create_signal(String::new()))
    }

    fn with_purpose(
        purpose: Purpose,
        page: Page,
        id: &'static str,
        scope: &str,
        pasted: ReadSignal<String>,
    ) -> Self {
        let name = *create_signal(format!("{id} texts {scope}"));
        let setup = page.storage.signal(&name.get_clone(), Setup::default());
        let file = create_selector(move || {
            let file = setup.with(|setup| setup.file.clone())?;
            pasted
                .with(|pasted| records::sha256(pasted.as_bytes()) == file.replaced)
                .then_some(file)
        });
        let loaded = create_signal(None::<(KeptFile, Option<Vec<u8>>)>);
        create_effect(move || {
            let Some(kept_file) = file.get_clone() else { return };
            spawn_local(async move {
                let bytes = page.storage.file(&kept_file.key).await;
                if loaded.is_alive() && file.get_clone().as_ref() == Some(&kept_file) {
                    loaded.set(Some((kept_file, bytes)));
                }
            });
        });
        let settings = create_selector(move || setup.with(|setup| setup.settings.clone()));
        let read = create_memo(move || {
            let (settings, file) = (settings.get_clone(), file.get_clone());
            let outcome = match &file {
                None if pasted.with(|pasted| pasted.trim().is_empty()) => return None,
                None => pasted.with(|pasted| {
                    Read::new(purpose, say!("pasted-text"), pasted.as_bytes(), &settings)
                }),
                Some(file) => loaded.with(|loaded| {
                    let (_, bytes) = loaded.as_ref().filter(|loaded| loaded.0 == *file)?;
                    let bytes = bytes.as_ref().context(say!("file-gone"));
                    Some(bytes.and_then(|bytes| Read::new(purpose, &file.name, bytes, &settings)))
                })?,
            };
            let name = file.as_ref().map_or(say!("pasted-text-opening"), |file| &file.name);
            let refusal = |why| say!("file-not-read", name, why = settings::reworded(reason(why)));
            Some(outcome.map(Rc::new).map_err(refusal))
        });
        let texts = create_selector(move || {
            let Read { reading, labels, of_rows, .. } = &*read.get_clone()?.ok()?;
            let meanings = setup.with(|setup| {
                labels.iter().map(|label| meaning(page, setup, label)).collect::<Option<Vec<_>>>()
            })?;
            let texts = reading.records.iter().enumerate().filter_map(|(row, record)| {
                let label = of_rows.get(row).map_or(Some(None), |&own| meanings[own].map(Some))?;
                Some((record.text.clone(), label))
            });
            Some(Rc::new(texts.collect()))
        });
        let refusal = create_signal(String::new());
        create_effect(on(pasted, move || refusal.set(String::new())));
        let is_asked = create_signal(false);
        Self { page, id, purpose, name, setup, pasted, file, read, refusal, is_asked, texts }
    }

    /// The name of the file that is in use.
    pub fn file_name(self) -> Option<String> {
        self.file.get_clone().map(|file| file.name)
    }

    /// The table, once it has been read.
    pub fn as_read(self) -> Option<Rc<Read>> {
        self.read.get_clone()?.ok()
    }

    /// The rows, for work that needs each to have a label, or else what is still needed.
    pub fn rows(self) -> Result<Vec<Row>, String> {
        let texts = self.texts.get_clone().ok_or(say!("table-undecided"))?;
        let rows = texts.iter().map(|(text, label)| Some((text.clone(), (*label)?)));
        rows.collect::<Option<_>>().ok_or(say!("table-unlabelled").into())
    }

    pub fn opener(self) -> impl Fn(Vec<File>) + Copy {
        opener(self.purpose.most_bytes(), self.refusal, move |name, bytes| self.open(name, bytes))
    }

    pub fn open(self, name: String, bytes: Vec<u8>) -> Result<()> {
        // A file that no setting can mend leaves all as it was.
        if let Err(why) = Read::new(self.purpose, &name, &bytes, &Settings::default()) {
            ensure!(format!("{why:#}").contains("--"), why);
        }
        let key = format!("{}/{}", self.name.get_clone(), records::sha256(&bytes));
        spawn_local(async move {
            self.page.storage.keep_file(&key, &bytes).await;
            if self.setup.is_alive() {
                let replaced = self.pasted.with(|pasted| records::sha256(pasted.as_bytes()));
                self.begin(Some(KeptFile { name, key, replaced }));
            }
        });
        self.refusal.set(String::new());
        Ok(())
    }

    /// Closes the file, if one is open. What was said of it does not hold for what comes next.
    pub fn close(self) {
        if self.setup.with_untracked(|setup| setup.file.is_some()) {
            self.begin(None);
        }
    }

    fn begin(self, file: Option<KeptFile>) {
        let key = file.as_ref().map(|file| file.key.clone());
        let old = self.setup.replace(Setup { file, ..Setup::default() }).file;
        self.is_asked.set(true);
        if let Some(old) = old.filter(|old| Some(&old.key) != key.as_ref()) {
            self.page.storage.delete_file(old.key);
        }
    }
}

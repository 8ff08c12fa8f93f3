//! Where the sections get many texts from: the site's built-in sentences, or the visitor's file.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use shared::classroom::recipe::{Row, labelled_rows};
use sycamore::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use super::wording::megabytes;
use super::{later, reason};
use crate::page::Page;
use crate::run::{SENTENCES, fetch_text, read_text, utf8};

const FILE_BYTES: usize = 1_000_000;

/// The rows, or why there are none, once that is known.
pub type Sentences = ReadSignal<Option<Result<Rc<Vec<Row>>, String>>>;

pub fn built_in(page: Page) -> Sentences {
    *later(async move {
        let table = fetch_text(SENTENCES).await.context("the built-in sentences did not arrive")?;
        let rows = labelled_rows(&table, &page.run.manifest.labels).ok();
        Ok(Rc::new(rows.context("the built-in sentences do not have these models’ labels")?))
    })
}

/// Gives the first file's name and text to `take`, and says in `refusal` why that went wrong.
pub fn opener(
    refusal: Signal<String>,
    take: impl Fn(String, String) -> Result<()> + Copy + 'static,
) -> impl Fn(Vec<File>) + Copy {
    move |files| {
        let Some(file) = files.into_iter().next() else { return };
        spawn_local(async move {
            let text = read(&file).await;
            if refusal.is_alive() {
                refusal.set(match text.and_then(|text| take(file.name(), text)) {
                    Ok(()) => String::new(),
                    Err(why) => format!("{} was not read: {}.", file.name(), reason(why)),
                });
            }
        });
    }
}

async fn read(file: &File) -> Result<String> {
    ensure!(file.size() <= FILE_BYTES as f64, "it is over {}", megabytes(FILE_BYTES));
    utf8(read_text(file).await?)
}

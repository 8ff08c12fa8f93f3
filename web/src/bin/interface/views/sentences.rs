//! The site's built-in sentences.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use first_screen::site::{SENTENCES, fetch_text};
use shared::classroom::recipe::{Row, built_in_rows};
use sycamore::prelude::*;

use super::later;
use crate::page::Page;

/// The rows, or why there are none, once that is known.
pub type Sentences = ReadSignal<Option<Result<Rc<Vec<Row>>, String>>>;

pub fn built_in(page: Page) -> Sentences {
    *later(fetch(&page.run.manifest.labels))
}

pub async fn fetch(labels: &[String]) -> Result<Rc<Vec<Row>>> {
    let table = fetch_text(SENTENCES).await.context("the built-in sentences did not arrive")?;
    // Some hosts answer a request for a missing file with the page itself.
    ensure!(!table.starts_with('<'), "the server sent something else than the built-in sentences");
    let rows = built_in_rows(table.as_bytes(), labels)?;
    Ok(rows.context("the built-in sentences do not have these models’ labels")?.into())
}

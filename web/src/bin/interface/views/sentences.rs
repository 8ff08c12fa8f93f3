//! The sentences that the exercises draw on: the site's own, or the built-in reviews.

use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use first_screen::site::{MODELS, SENTENCES, fetch_text};
use page_state::run::Run;
use page_state::say;
use records::site::{OWN_SENTENCES, Pool};
use shared::classroom::recipe::Row;
use shared::classroom::sentences::{built_in_rows, own_rows};
use sycamore::prelude::*;

use super::later;
use crate::page::Page;

/// The rows, or why there are none, once that is known.
pub type Sentences = ReadSignal<Option<Result<Rc<Vec<Row>>, String>>>;

pub fn load(page: Page) -> Sentences {
    *later(fetch(page.run))
}

/// A run from disk may use the reviews, if it has their labels.
pub fn pool(run: &Run) -> Pool {
    let site = run.manifest.site.as_ref().filter(|_| !run.is_from_disk());
    site.map_or(Pool::BuiltIn, |site| site.sentences)
}

pub async fn fetch(run: &Run) -> Result<Rc<Vec<Row>>> {
    match pool(run) {
        Pool::None => bail!(say!("no-sentences")),
        Pool::BuiltIn => fetch_built_in(&run.manifest.labels).await,
        Pool::Own { .. } => {
            let json = fetch_text(&format!("{MODELS}{OWN_SENTENCES}")).await;
            let json = json.context(say!("sentences-missing"))?;
            let rows = own_rows(json.as_bytes(), &run.manifest.labels);
            Ok(rows.context(say!("sentences-damaged"))?.into())
        }
    }
}

pub async fn fetch_built_in(labels: &[String]) -> Result<Rc<Vec<Row>>> {
    let table = fetch_text(SENTENCES).await.context(say!("built-in-missing"))?;
    // Some hosts answer a request for a missing file with the page itself.
    ensure!(!table.starts_with('<'), say!("built-in-replaced"));
    let rows = built_in_rows(table.as_bytes(), labels)?;
    Ok(rows.context(say!("built-in-unfit"))?.into())
}

/// What they are, and who labelled them.
pub fn about(run: &Run) -> String {
    match pool(run) {
        Pool::Own { labelled: true, .. } => say!("source-own"),
        Pool::Own { .. } => say!("source-guessed"),
        _ => say!("source-built-in"),
    }
    .into()
}

//! The sentences that the exercises draw on: the site's own, or the built-in reviews.

use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use first_screen::site::{MODELS, SENTENCES, fetch_text};
use page_state::run::Run;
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
        Pool::None => bail!("this site has no sentences for its models"),
        Pool::BuiltIn => fetch_built_in(&run.manifest.labels).await,
        Pool::Own { .. } => {
            let json = fetch_text(&format!("{MODELS}{OWN_SENTENCES}")).await;
            let json = json.context("this site’s sentences did not arrive")?;
            let rows = own_rows(json.as_bytes(), &run.manifest.labels);
            Ok(rows.context("this site’s sentences are damaged")?.into())
        }
    }
}

pub async fn fetch_built_in(labels: &[String]) -> Result<Rc<Vec<Row>>> {
    let table = fetch_text(SENTENCES).await.context("the built-in sentences did not arrive")?;
    // Some hosts answer a request for a missing file with the page itself.
    ensure!(!table.starts_with('<'), "the server sent something else than the built-in sentences");
    let rows = built_in_rows(table.as_bytes(), labels)?;
    Ok(rows.context("the built-in sentences do not have these models’ labels")?.into())
}

/// What they are, and who labelled them.
pub fn about(run: &Run) -> String {
    match pool(run) {
        Pool::Own { labelled: true, .. } => "this site’s sentences",
        Pool::Own { .. } => "this site’s sentences, which the clean model labelled",
        _ => "the built-in sentences, which are model-written and model-labelled",
    }
    .into()
}

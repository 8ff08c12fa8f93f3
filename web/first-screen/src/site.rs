//! The files beside the page, and the run that they hold.

use anyhow::{Context, Result, ensure};
use network::{fetch, read_body};
use page_state::files::ModelFolder;
use page_state::run::{DataSet, Run};
use page_state::say;
use records::manifest::{BASE, FileRecord, MANIFEST, Manifest, TOKENIZER};
use sycamore::prelude::window;
use web_sys::{RequestCache, Url};

use crate::address;

pub const MODELS: &str = "models/";
pub const MORE: &str = "more.json";
pub const EXAMPLES: &str = "examples.json";
pub const LESSON: &str = "lesson.md";
pub const WORDS: &str = "words.ftl";
pub const SENTENCES: &str = "sentences/reviews.tsv";

/// With its hash in its address, a cached file cannot be taken for another deployment's.
pub fn file_address(folder: &str, name: &str, record: &FileRecord) -> String {
    site_address(&format!("{folder}{name}?sha256={}", record.sha256))
}

/// The full address of a file beside the page.
pub fn site_address(path: &str) -> String {
    let page = window().location().href().expect("a page has an address");
    Url::new_with_base(path, &page).expect("the path is relative").href()
}

/// Sites under one host name share their caches and their storage, so each names its own.
pub fn site_name() -> String {
    format!("Backdoor Lab at {}", site_address("."))
}

/// A file beside the page.
pub async fn fetch_text(path: &str) -> Result<String> {
    // Past the HTTP cache, which may hold an earlier deployment's file, or an error.
    let response = fetch(path, RequestCache::Reload).await?;
    let mut bytes = Vec::new();
    read_body(response, &mut bytes, |_| true).await?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

/// Whether what [`fetch_text`] gave was saved as that.
pub fn is_utf_8(text: &str) -> bool {
    !text.contains(['\0', char::REPLACEMENT_CHARACTER])
}

async fn fetch_manifest(folder: &str) -> Result<(String, Manifest)> {
    let json = fetch_text(&format!("{folder}{MANIFEST}")).await;
    let json = json.with_context(|| say!("file-missing", name = MANIFEST))?;
    let manifest = Manifest::parse(json.as_bytes())?;
    Ok((json, manifest))
}

/// The site's first data set, unless it has another of that name.
pub async fn fetch_run(data_set_name: Option<String>) -> Result<Run> {
    let (first_json, first) = fetch_manifest(MODELS).await?;
    let mut data_sets = vec![DataSet { folder: MODELS.into(), name: first.data.name.clone() }];
    let more = fetch_text(&format!("{MODELS}{MORE}")).await.unwrap_or_default();
    // Without the list, a link to another data set would open on the first, with nothing said.
    let is_listed = data_set_name.is_none() || more.trim_start().starts_with('[');
    ensure!(is_listed, say!("file-missing", name = MORE));
    data_sets.extend(DataSet::list(&more));
    let shown = DataSet::place(&data_sets, data_set_name.as_deref());
    let own = &data_sets[shown].folder;
    let (json, manifest) =
        if shown == 0 { (first_json, first.clone()) } else { fetch_manifest(own).await? };

    let addresses = manifest.files.iter().map(|(name, record)| {
        // Data sets share their encoder, so that it is downloaded once.
        let is_shared =
            [BASE, TOKENIZER].contains(&name.as_str()) && first.files.get(name) == Some(record);
        (name.clone(), file_address(if is_shared { MODELS } else { own }, name, record))
    });
    let folder = ModelFolder {
        manifest_json: json,
        addresses: addresses.collect(),
        cache: Some(site_name()),
    };
    let examples = fetch_text(&format!("{own}{EXAMPLES}")).await.ok();
    let mut run = Run::new(manifest, folder, examples);
    (run.data_sets, run.shown) = (data_sets, shown);
    Ok(run)
}

/// The site's models for the data set that the address names.
pub async fn addressed_run() -> Result<&'static Run, String> {
    fetch_run(address::named_data_set().flatten()).await.map(keep).map_err(reason)
}

/// A run is some kilobytes of manifest and examples, which every closure on the page borrows.
pub fn keep(run: Run) -> &'static Run {
    Box::leak(Box::new(run))
}

pub fn reason(error: anyhow::Error) -> String {
    format!("{error:#}")
}

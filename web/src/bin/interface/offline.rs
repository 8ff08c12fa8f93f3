//! The copy of the page that `service-worker.js` hands out when there is no network.
//!
//! The copy is made only once the page has been seen to work, and all at once or not at all, so it
//! never holds parts of two deployments.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use first_screen::site::{
    EXAMPLES, LESSON, MODELS, MORE, SENTENCES, WORDS, fetch_run, fetch_text, file_address,
    site_address, site_name,
};
use first_screen::{elements, handover};
use js_sys::{Array, Reflect};
use network::{open_cache, settle};
use page_state::files::Download;
use page_state::run::Run;
use page_state::say;
use records::manifest::{FileRecord, MANIFEST};
use records::site::{OWN_SENTENCES, Pool};
use shared::classroom::homework::{FOLDER, SET, Set, file_name};
use sycamore::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Request, RequestCache, RequestInit};

use crate::worker;

/// Gives `None` if the browser or the network refuses a step; any earlier copy then stays.
pub async fn keep_copy(run: &Run) -> Option<()> {
    let cache = open_cache(run.folder.cache.as_ref()?).await?;
    let navigator = window().navigator();
    Reflect::has(&navigator, &"serviceWorker".into()).ok()?.then_some(())?;
    settle::<JsValue>(navigator.service_worker().register("service-worker.js")).await.ok()?;
    settle::<JsValue>(navigator.service_worker().ready().ok()?).await.ok()?;

    let own = &run.data_set()?.folder;
    let mut addresses = page_files(run);
    let from_server = RequestInit::new();
    from_server.set_cache(RequestCache::NoCache);
    let requests = addresses.iter().map(|url| Request::new_with_str_and_init(url, &from_server));
    let requests: Array = requests.collect::<Result<_, _>>().ok()?;
    settle::<JsValue>(cache.add_all_with_request_sequence(&requests)).await.ok()?;

    addresses.extend(run.folder.addresses.values().cloned());
    for kept in settle::<Array>(cache.keys()).await.ok()? {
        let address = kept.unchecked_into::<Request>().url();
        // The homework's models, and other data sets', are not this run's to judge.
        let folder = address.rfind('/').map(|end| &address[..=end]);
        let is_ours = [".", own].iter().any(|ours| folder == Some(&site_address(ours)));
        if is_ours && !addresses.contains(&address) {
            settle::<JsValue>(cache.delete_with_str(&address)).await.ok()?;
        }
    }
    Some(())
}

/// The address of every file but the models'. The head names those that have a hash in their name.
fn page_files(run: &Run) -> Vec<String> {
    let links = elements::all("head > link[href]");
    let linked = links.iter().filter_map(|link| link.get_attribute("href"));
    let fixed = [&worker::FILES[..], &handover::FILES, &[".", LESSON, SENTENCES, WORDS]].concat();
    let records = run
        .data_sets
        .iter()
        .flat_map(|set| [MANIFEST, EXAMPLES].map(|name| set.folder.clone() + name));
    let records = records.chain([format!("{MODELS}{MORE}")]);
    let paths = linked.chain(fixed.into_iter().map(String::from)).chain(records);
    let pool = run.manifest.site.as_ref().map(|site| site.sentences);
    let own = matches!(pool, Some(Pool::Own { .. })).then(|| format!("{MODELS}{OWN_SENTENCES}"));
    // A cache refuses a list that names a file twice.
    let paths = BTreeSet::from_iter(paths.chain(own).chain(homework_set(run)));
    paths.iter().map(|path| site_address(path)).collect()
}

fn homework_set(run: &Run) -> Option<String> {
    run.manifest
        .site
        .as_ref()
        .is_none_or(|site| site.has_homework)
        .then(|| format!("{FOLDER}/{SET}"))
}

/// All that the copy lacks until it is used: every data set's models, the homework's, and the results.
pub async fn the_rest(run: &Run) -> Result<Vec<Download>> {
    let mut files = BTreeMap::new();
    let mut add = |name: &str, address: String, record: &FileRecord| {
        files.insert(
            address.clone(),
            Download { name: name.into(), address, record: record.clone() },
        );
    };
    for set in &run.data_sets {
        let Run { manifest, folder, .. } = fetch_run(set.link().map(String::from)).await?;
        for (name, record) in &manifest.files {
            add(name, folder.addresses[name].clone(), record);
        }
    }
    if let Some(set) = homework_set(run) {
        let homework = fetch_text(&set).await.context(say!("homework-missing"))?;
        for (&model, record) in &serde_json::from_slice::<Set>(homework.as_bytes())?.models {
            let name = file_name(model);
            add(&name, file_address(&format!("{FOLDER}/"), &name, record), record);
        }
    }
    let results = fetch_text("results/files.json").await.context(say!("results-missing"))?;
    for (name, record) in
        serde_json::from_slice::<BTreeMap<String, FileRecord>>(results.as_bytes())?
    {
        add(&name, site_address(&format!("results/{name}")), &record);
    }
    Ok(files.into_values().collect())
}

/// Adds a file to the copy, unless it is there. The browser holds it to its hash.
pub async fn keep(Download { name, address, record }: &Download) -> Result<()> {
    let cache = open_cache(&site_name()).await.context(say!("no-cache"))?;
    let held: JsValue = settle(cache.match_with_str(address)).await?;
    if address.ends_with(&record.sha256) && held.is_truthy() {
        return Ok(());
    }
    let hash: String = hex::decode(&record.sha256)?.into_iter().map(char::from).collect();
    let checked = RequestInit::new();
    checked.set_cache(RequestCache::NoStore);
    checked.set_integrity(&format!("sha256-{}", window().btoa(&hash).unwrap_or_default()));
    let request =
        Request::new_with_str_and_init(address, &checked).ok().context(say!("no-address"))?;
    let added = settle::<JsValue>(cache.add_with_request(&request)).await;
    added.map(drop).with_context(|| say!("not-kept", name))
}

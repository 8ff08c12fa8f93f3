//! The copy of the page that `service-worker.js` hands out when there is no network.
//!
//! The copy is made only once the page has been seen to work, and all at once or not at all, so it
//! never holds parts of two deployments.

use std::collections::BTreeSet;

use backdoor_lab_web::network::{open_cache, settle};
use js_sys::{Array, Reflect};
use shared::classroom::homework::{FOLDER, SET};
use shared::format::manifest::MANIFEST;
use sycamore::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, Request, RequestCache, RequestInit};

use crate::run::{EXAMPLES, LESSON, MODELS, MORE, Run, SENTENCES, site_address};
use crate::{handover, worker};

/// Gives `None` if the browser or the network refuses a step; any earlier copy then stays.
pub async fn keep_copy(run: &Run) -> Option<()> {
    let cache = open_cache(run.folder.cache.as_ref()?).await?;
    let navigator = window().navigator();
    Reflect::has(&navigator, &"serviceWorker".into()).ok()?.then_some(())?;
    settle::<JsValue>(navigator.service_worker().register("service-worker.js")).await.ok()?;
    settle::<JsValue>(navigator.service_worker().ready().ok()?).await.ok()?;

    let own = &run.data_set()?.folder;
    let mut addresses = page_files(own)?;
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
fn page_files(models: &str) -> Option<Vec<String>> {
    let links = document().query_selector_all("head > link[href]").ok()?;
    let linked = (0..links.length())
        .filter_map(|at| links.item(at)?.unchecked_into::<Element>().get_attribute("href"));
    let fixed = [worker::FILES, handover::FILES, [".", LESSON, SENTENCES]].concat();
    let records = [(MODELS, MANIFEST), (MODELS, MORE), (models, MANIFEST), (models, EXAMPLES)];
    let records = records.map(|(folder, name)| format!("{folder}{name}"));
    let paths = linked.chain(fixed.into_iter().map(String::from)).chain(records);
    // A cache refuses a list that names a file twice.
    let paths = BTreeSet::from_iter(paths.chain([format!("{FOLDER}/{SET}")]));
    Some(paths.iter().map(|path| site_address(path)).collect())
}

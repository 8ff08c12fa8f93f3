//! Model files, from the cache or else the network. Only a file with the right sha256 is kept.

use anyhow::{Context, Result, bail, ensure};
use backdoor_lab_web::message::Message;
use js_sys::Uint8Array;
use network::{fetch, open_cache, read_body, settle};
use page_state::files::{Download, ModelFolder};
use records::Error;
use records::manifest::{FileRecord, Manifest};
use shared::lab::Files;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Cache, RequestCache, Response};

use crate::interface;

pub async fn download(folder: &ModelFolder, manifest: &Manifest, names: &[&str]) -> Result<Files> {
    let listed = names.iter().map(|&name| {
        let listed = folder.addresses.get(name).zip(manifest.files.get(name));
        let (address, record) = listed.ok_or_else(|| Error::MissingFile(name.into()))?;
        Ok(Download { name: name.into(), address: address.clone(), record: record.clone() })
    });
    download_all(folder, &listed.collect::<Result<Vec<_>>>()?).await
}

/// Any files, kept in the folder's cache.
pub async fn download_all(folder: &ModelFolder, downloads: &[Download]) -> Result<Files> {
    let cache = match &folder.cache {
        Some(name) => open_cache(name).await,
        None => None,
    };
    let mut files = Files::new();
    let mut missing = Vec::new();
    for Download { name, address, record } in downloads {
        match cached(cache.as_ref(), address).await {
            Some(bytes) if FileRecord::of(&bytes) == *record => {
                files.insert(name.into(), bytes);
            }
            _ => missing.push((name, address, record)),
        }
    }

    let total = missing.iter().map(|(_, _, record)| record.bytes).sum();
    let mut before = 0;
    for (name, address, record) in missing {
        let report = |done| interface::send(Message::Progress { done: before + done, total });
        let fetched = fetch_bytes(address, record.bytes, report).await;
        let mut bytes = fetched.with_context(|| format!("{name} did not arrive"))?;
        if FileRecord::of(&bytes) != *record {
            let fault = Error::Damaged(name.into());
            ensure!(folder.cache.is_some(), fault);
            let is_page = bytes.trim_ascii_start().starts_with(b"<");
            ensure!(!is_page, "the server sent a web page in place of {name}");
            bail!("{fault}. If the site has just been updated, reload the page");
        }
        if let Some(cache) = &cache {
            keep(cache, address, &mut bytes).await;
        }
        files.insert(name.into(), bytes);
        before += record.bytes;
    }
    Ok(files)
}

async fn cached(cache: Option<&Cache>, address: &str) -> Option<Vec<u8>> {
    let found: JsValue = settle(cache?.match_with_str(address)).await.ok()?;
    let buffer = settle(found.dyn_into::<Response>().ok()?.array_buffer().ok()?).await.ok()?;
    Some(Uint8Array::new(&buffer).to_vec())
}

/// A full cache is no failure: the file is only downloaded again on the next visit.
async fn keep(cache: &Cache, address: &str, bytes: &mut [u8]) {
    if let Ok(response) = Response::new_with_opt_u8_array(Some(bytes)) {
        settle::<JsValue>(cache.put_with_str(address, &response)).await.ok();
    }
}

/// Stops reading a response that outgrows `size`, since that is not the file.
async fn fetch_bytes(address: &str, size: usize, report: impl Fn(usize)) -> Result<Vec<u8>> {
    report(0);
    // The HTTP cache would hold a second copy, and hand a bad one to every retry.
    let response = fetch(address, RequestCache::NoStore).await?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).context("it is too large for this browser")?;
    let wants_more = |done: usize| {
        report(done.min(size));
        done <= size
    };
    read_body(response, &mut bytes, wants_more).await?;
    Ok(bytes)
}

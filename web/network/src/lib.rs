//! `fetch` and the Cache API, alike in a window and in a worker, with errors that people can read.

use anyhow::{Context, Result, anyhow, ensure};
use js_sys::{Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Cache, CacheStorage, RequestCache, RequestInit, Response};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = fetch)]
    fn global_fetch(url: &str, options: &RequestInit) -> Promise;
}

/// Waits for a promise whose value is known to be a `T`.
pub async fn settle<T: JsCast>(promise: Promise) -> Result<T> {
    let message = |thrown: JsValue| match thrown.dyn_into::<js_sys::Error>() {
        Ok(error) => anyhow!("{}", String::from(error.message())),
        Err(_) => anyhow!("the browser gave no reason"),
    };
    JsFuture::from(promise).await.map(JsCast::unchecked_into).map_err(message)
}

/// A successful response.
pub async fn fetch(url: &str, http_cache: RequestCache) -> Result<Response> {
    let options = RequestInit::new();
    options.set_cache(http_cache);
    let response: Response =
        settle(global_fetch(url, &options)).await.ok().context("the server cannot be reached")?;
    ensure!(response.ok(), "the server answered {}", response.status());
    Ok(response)
}

/// `None` where the browser allows no cache, as on plain HTTP and in some private windows.
pub async fn open_cache(name: &str) -> Option<Cache> {
    let caches = Reflect::get(&js_sys::global(), &"caches".into()).ok()?;
    settle(caches.dyn_into::<CacheStorage>().ok()?.open(name)).await.ok()
}

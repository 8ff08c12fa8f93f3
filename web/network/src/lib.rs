//! `fetch` and the Cache API, alike in a window and in a worker, with errors that people can read.

use anyhow::{Context, Result, anyhow, ensure};
use js_sys::{Array, Function, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Cache, CacheStorage, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache,
    RequestInit, Response,
};

/// A download is given up when nothing has come for this long.
pub const STALL_SECONDS: u32 = 45;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = fetch)]
    fn global_fetch(url: &str, options: &RequestInit) -> Promise;
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(then: &Function, milliseconds: u32) -> f64;
    #[wasm_bindgen(js_name = clearTimeout)]
    fn clear_timeout(timer: f64);
}

/// Waits for a promise whose value is known to be a `T`.
pub async fn settle<T: JsCast>(promise: Promise) -> Result<T> {
    let message = |thrown: JsValue| match thrown.dyn_into::<js_sys::Error>() {
        Ok(error) => anyhow!("{}", String::from(error.message())),
        Err(_) => anyhow!("the browser gave no reason"),
    };
    JsFuture::from(promise).await.map(JsCast::unchecked_into).map_err(message)
}

/// The same for something from the network. `failure` is what a rejection means.
async fn arrival<T: JsCast>(promise: Promise, failure: &'static str) -> Result<T> {
    let mut timer = 0.0;
    let limit = Promise::new(&mut |resolve, _| timer = set_timeout(&resolve, 1000 * STALL_SECONDS));
    let first = settle::<JsValue>(Promise::race(&Array::of2(&promise, &limit))).await;
    clear_timeout(timer);
    let first = first.ok().context(failure)?;
    ensure!(!first.is_undefined(), "nothing came for {STALL_SECONDS} seconds");
    Ok(first.unchecked_into())
}

/// A successful response.
pub async fn fetch(url: &str, http_cache: RequestCache) -> Result<Response> {
    let options = RequestInit::new();
    options.set_cache(http_cache);
    let response: Response =
        arrival(global_fetch(url, &options), "the server cannot be reached").await?;
    ensure!(response.ok(), "the server answered {}", response.status());
    Ok(response)
}

/// Adds a response's body to `bytes`, for as long as their number so far `wants_more`.
pub async fn read_body(
    response: Response,
    bytes: &mut Vec<u8>,
    wants_more: impl Fn(usize) -> bool,
) -> Result<()> {
    let body = response.body().context("it is empty")?;
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    while wants_more(bytes.len()) {
        let read: ReadableStreamReadResult = arrival(reader.read(), "the connection broke").await?;
        let Ok(chunk) = read.get_value().dyn_into::<Uint8Array>() else { break };
        bytes.extend(chunk.to_vec());
    }
    Ok(())
}

/// `None` where the browser allows no cache, as on plain HTTP and in some private windows.
pub async fn open_cache(name: &str) -> Option<Cache> {
    let caches = Reflect::get(&js_sys::global(), &"caches".into()).ok()?;
    settle(caches.dyn_into::<CacheStorage>().ok()?.open(name)).await.ok()
}

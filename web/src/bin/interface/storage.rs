//! The visitor's work, in the browser's storage, where it outlives a reload.
//!
//! Small values are JSON in `localStorage`, which tells other tabs of each change, so that no tab
//! writes an old copy over a new one. Files are in IndexedDB. Whatever the browser refuses to store
//! stays in memory, and so still outlives a change of models.

use std::cell::RefCell;
use std::collections::BTreeMap;

use first_screen::site::site_name;
use gloo_events::EventListener;
use idb::{DatabaseEvent, Factory, ObjectStore, ObjectStoreParams, TransactionMode};
use js_sys::Uint8Array;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sycamore::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::StorageEvent;

const FILES: &str = "files";

thread_local! {
    static UNSTORED: RefCell<BTreeMap<String, Vec<u8>>> = RefCell::default();
}

#[derive(Clone, Copy)]
pub struct Storage {
    /// Whether some of the work is in memory only.
    pub has_refused: Signal<bool>,
}

fn key(name: &str) -> String {
    format!("{}: {name}", site_name())
}

fn local() -> Option<web_sys::Storage> {
    window().local_storage().ok()?
}

fn unstored(key: &str) -> Option<Vec<u8>> {
    UNSTORED.with_borrow(|all| all.get(key).cloned())
}

fn json_at(key: &str) -> Option<Vec<u8>> {
    unstored(key).or_else(|| Some(local()?.get_item(key).ok()??.into_bytes()))
}

impl Storage {
    pub fn new() -> Self {
        Self { has_refused: create_signal(UNSTORED.with_borrow(|all| !all.is_empty())) }
    }

    /// A signal whose value is kept under `name`.
    pub fn signal<T: Serialize + DeserializeOwned>(self, name: &str, first: T) -> Signal<T> {
        let key = key(name);
        let json = |value: &T| serde_json::to_string(value).expect("it is plain data");
        let read = |key: &str| serde_json::from_slice::<T>(&json_at(key)?).ok();
        let signal = create_signal(read(&key).unwrap_or(first));
        // Only a change is written, so that a mere visit stores nothing.
        let known = create_signal(signal.with_untracked(json));

        let own_key = key.clone();
        let other_tabs = EventListener::new(&window(), "storage", move |event| {
            let is_ours = event.unchecked_ref::<StorageEvent>().key().as_ref() == Some(&own_key);
            if let Some(value) = is_ours.then(|| read(&own_key)).flatten() {
                known.set(json(&value));
                signal.set(value);
            }
        });
        on_cleanup(move || drop(other_tabs));
        create_effect(move || {
            let now = signal.with(json);
            if known.replace_silent(now.clone()) != now {
                let is_stored = local().is_some_and(|local| local.set_item(&key, &now).is_ok());
                self.note(&key, is_stored, now.as_bytes());
            }
        });
        signal
    }

    pub async fn keep_file(self, name: &str, bytes: &[u8]) {
        let put = async |store: ObjectStore| {
            store.put(&Uint8Array::from(bytes), Some(&name.into()))?.await?;
            store.transaction().await
        };
        let is_stored = in_files(put).await.is_some_and(|outcome| outcome.is_committed());
        self.note(&key(name), is_stored, bytes);
    }

    pub async fn file(self, name: &str) -> Option<Vec<u8>> {
        let get = async |store: ObjectStore| store.get(JsValue::from(name))?.await;
        match unstored(&key(name)) {
            None => Some(in_files(get).await??.dyn_into::<Uint8Array>().ok()?.to_vec()),
            bytes => bytes,
        }
    }

    pub fn delete_file(self, name: String) {
        UNSTORED.with_borrow_mut(|all| all.remove(&key(&name)));
        wasm_bindgen_futures::spawn_local(async move {
            in_files(async |store| store.delete(JsValue::from(&name))?.await).await;
        });
    }

    /// Deletes all that this site has kept.
    pub async fn forget_all(self) {
        if let Some(local) = local() {
            let keys = (0..local.length().unwrap_or(0)).filter_map(|at| local.key(at).ok()?);
            for ours in Vec::from_iter(keys.filter(|found| found.starts_with(&key("")))) {
                local.remove_item(&ours).ok();
            }
        }
        in_files(async |store| {
            store.clear()?.await?;
            store.transaction().await
        })
        .await;
    }

    fn note(self, key: &str, is_stored: bool, bytes: &[u8]) {
        UNSTORED.with_borrow_mut(|all| match is_stored {
            true => all.remove(key),
            false => all.insert(key.into(), bytes.into()),
        });
        if !is_stored && self.has_refused.is_alive() {
            self.has_refused.set(true);
        }
    }
}

/// `None` if the browser refuses any of it.
async fn in_files<T>(work: impl AsyncFnOnce(ObjectStore) -> Result<T, idb::Error>) -> Option<T> {
    let mut opening = Factory::new().ok()?.open(&site_name(), Some(1)).ok()?;
    opening.on_upgrade_needed(|event| {
        if let Ok(database) = event.database() {
            database.create_object_store(FILES, ObjectStoreParams::new()).ok();
        }
    });
    let database = opening.await.ok()?;
    let transaction = database.transaction(&[FILES], TransactionMode::ReadWrite).ok()?;
    let outcome = work(transaction.object_store(FILES).ok()?).await;
    database.close();
    outcome.ok()
}

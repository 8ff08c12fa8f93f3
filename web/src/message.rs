//! Everything that the interface and the worker say to each other.
//!
//! They take turns: `Started`, `Open`, `Opened`, then `Ask` and `Answer` for as long as the page is
//! open. With one job at a time, answers cannot overtake one another, and no queue builds up behind
//! a fast typist.

use std::collections::BTreeMap;

use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};
use shared::analysis::{Analysis, Comparison, Query};
use shared::text::WordIndex;
use wasm_bindgen::{JsCast, JsValue};

#[derive(Serialize, Deserialize)]
pub enum Message {
    Open(Opening),
    Ask(Job),

    Started,
    /// Bytes of the files that are being downloaded.
    Progress {
        done: usize,
        total: usize,
    },
    Opened(Backend),
    Answer(Answer),
    /// Files could not be fetched or read. It stands in for `Opened` or for an `Answer`.
    LoadFailed(String),
    /// The worker panicked or lost its device, and is of no more use.
    Crashed(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Opening {
    pub folder: ModelFolder,
    /// The poisoned model to download along with the core files.
    pub model: usize,
    /// Without one, the worker takes a hardware WebGPU adapter if there is one.
    pub backend: Option<Backend>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ModelFolder {
    pub manifest_json: String,
    /// The URL of each file that the manifest lists.
    pub addresses: BTreeMap<String, String>,
    /// The cache to keep them in. Files from the visitor's disk have none.
    pub cache: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Backend {
    WebGpu,
    Cpu(WhyCpu),
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum WhyCpu {
    Forced,
    NoWebGpu,
    NoAdapter,
    SoftwareAdapter,
    WebGpuFailed,
    WorkerDied,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub query: Query,
    /// The words to trigger, in place of the query's chooser and k.
    pub by_hand: Option<Vec<WordIndex>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Job {
    Analyse(Question),
    Compare(Query),
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Analysis(Box<Analysis>),
    Comparison(Comparison),
    /// The text cannot be analysed, and why.
    Refused(String),
}

impl Job {
    pub fn model(&self) -> usize {
        let (Self::Analyse(Question { query, .. }) | Self::Compare(query)) = self;
        query.model
    }
}

impl Message {
    /// As MessagePack: attention maps are too many numbers to spell out as JSON.
    pub fn encode(&self) -> JsValue {
        let bytes = rmp_serde::to_vec_named(self).expect("a message is plain data");
        Uint8Array::from(&bytes[..]).into()
    }

    pub fn decode(data: &JsValue) -> Option<Self> {
        rmp_serde::from_slice(&data.dyn_ref::<Uint8Array>()?.to_vec()).ok()
    }
}

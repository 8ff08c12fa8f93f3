//! Everything that the interface and the worker say to each other.
//!
//! They take turns: `Started`, `Open`, `Opened`, then `Ask` and `Answer` for as long as the page is
//! open. With one job at a time, answers cannot overtake one another, and no queue builds up behind
//! a fast typist.

use std::mem::take;

use js_sys::{Array, Float32Array};
use page_state::backend::Backend;
use page_state::files::ModelFolder;
use page_state::question::Question;
use records::analysis::{Analysis, Comparison, Query};
use records::outputs::AttentionMaps;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};

use crate::{classroom, defences, scan};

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
    /// The files of the models that the visitor trained with an earlier worker.
    pub adapters: Vec<Vec<u8>>,
    /// Without one, the worker takes a hardware WebGPU adapter if there is one.
    pub backend: Option<Backend>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Job {
    Analyse(Question),
    Compare(Query),
    Defences(defences::Request),
    Classroom(classroom::Request),
    Scan(scan::Request),
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Analysis(Box<Analysis>),
    Comparison(Comparison),
    /// The text cannot be analysed, and why.
    Refused(String),
    Defences(defences::Reply),
    Classroom(classroom::Reply),
    Scan(scan::Reply),
}

impl Message {
    /// An array of the message as JSON, then each attention map's weights: those are too many to
    /// spell out.
    pub fn encode(mut self) -> JsValue {
        let detach = |maps: &mut AttentionMaps| Float32Array::from(&take(&mut maps.weights)[..]);
        let parts: Array = self.attention_maps().into_iter().map(detach).collect();
        parts.unshift(&serde_json::to_string(&self).expect("a message is plain data").into());
        parts.into()
    }

    pub fn decode(data: &JsValue) -> Option<Self> {
        let mut parts = data.dyn_ref::<Array>()?.iter();
        let mut message: Self =
            serde_json::from_slice(parts.next()?.as_string()?.as_bytes()).ok()?;
        for maps in message.attention_maps() {
            maps.weights = parts.next()?.dyn_ref::<Float32Array>()?.to_vec();
        }
        Some(message)
    }

    fn attention_maps(&mut self) -> Vec<&mut AttentionMaps> {
        let Self::Answer(Answer::Analysis(analysis)) = self else { return Vec::new() };
        let Some(attention) = &mut analysis.attention else { return Vec::new() };
        let pairs = [&mut attention.clean_model, &mut attention.poisoned_model].into_iter();
        let classifiers = pairs.flat_map(|pair| [&mut pair.original, &mut pair.triggered]);
        classifiers.chain(attention.locator.as_mut().map(|(_, maps)| maps)).collect()
    }
}

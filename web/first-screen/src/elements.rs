//! Finding elements of the document.

use sycamore::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::Element;

pub fn one(selector: &str) -> Option<Element> {
    document().query_selector(selector).ok()?
}

pub fn all(selector: &str) -> Vec<Element> {
    within(&document().document_element().expect("a page has a root"), selector)
}

pub fn within(holder: &Element, selector: &str) -> Vec<Element> {
    let found = holder.query_selector_all(selector).expect("the selector is valid");
    (0..found.length()).filter_map(|at| found.item(at)?.dyn_into().ok()).collect()
}

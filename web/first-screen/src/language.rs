//! Fetches the site's [`words`], and puts them into HTML that was written beforehand.

use page_state::words;
use sycamore::prelude::document;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::Element;

use crate::elements::{one, within};
use crate::site::{WORDS, fetch_text, is_utf_8};

/// Each marker names a message, for an element's text or for one of its attributes.
const MARKERS: [(&str, Option<&str>); 3] =
    [("data-say", None), ("data-label", Some("aria-label")), ("data-content", Some("content"))];

const MISREAD: &str = "<p id=misread-words class='notice trouble' role=alert>\
    words.ftl is not UTF-8 text, so the page is in English.</p>";

fn root() -> Element {
    document().document_element().expect("a page has a root")
}

fn code() -> String {
    root().get_attribute("lang").unwrap_or_default()
}

/// Does the page's first `work` while its words arrive. If they do not, it is in English.
pub async fn alongside<T>(work: impl Future<Output = T>) -> T {
    let adopted = future_to_promise(async {
        match fetch_text(WORDS).await {
            Ok(file) if is_utf_8(&file) => words::adopt(&code(), file),
            unusable => {
                root().set_attribute("lang", "en").ok();
                if unusable.is_ok() && one("#misread-words").is_none() {
                    one("main").map(|main| main.insert_adjacent_html("afterbegin", MISREAD));
                }
            }
        }
        Ok(JsValue::NULL)
    });
    let outcome = work.await;
    JsFuture::from(adopted).await.ok();
    fill(&root());
    outcome
}

/// Also those that `report` leaves as a `data-message`, with their arguments.
pub fn fill(holder: &Element) {
    for (marker, attribute) in MARKERS.into_iter().chain([("data-message", None)]) {
        for element in within(holder, &format!("[{marker}]")) {
            let given = element.get_attribute(marker).unwrap_or_default();
            let message = match marker {
                "data-message" => words::of_json(&given),
                _ => words::filled(&given, &[]),
            };
            match attribute {
                Some(attribute) => drop(element.set_attribute(attribute, &message)),
                None => element.set_text_content(Some(&message)),
            }
            element.set_attribute("lang", &code()).ok();
        }
    }
}

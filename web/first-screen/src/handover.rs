//! How the whole interface takes the page over from the preview.
//!
//! The preview is the first screen alone, with the export's examples. It is a small download, so
//! it is drawn first; then it sends for the whole interface. The visitor's choices pass from one to
//! the other in the address.

use gloo_events::EventListener;
use page_state::link;
use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, EventTarget, HtmlElement, HtmlTextAreaElement};

use crate::stall::StallWatch;
use crate::{address, doors, elements};

/// The whole interface's script, and what that loads.
pub const FILES: [&str; 3] = ["interface-loader.js", "interface.js", "interface_bg.wasm"];

/// Events on the window. The script sends all but the first.
const ARRIVED: &str = "interface-arrived";
const PROGRESS: &str = "interface-progress";
const FAILED: &str = "interface-failed";

/// The same elements, in the same order, in both programs.
const CONTROLS: &str = ".opening :is(textarea, select, input, button)";

pub fn root() -> Element {
    document().get_element_by_id("app").expect("index.html has a place for the page")
}

/// The preview's part. It must stop all its work when it is told that the interface has `arrived`.
pub fn send_for_interface(arrived: impl Fn() + 'static, failed: impl Fn() + Copy + 'static) {
    let script = document().create_element("script").expect("the tag is valid");
    // A script that is cut off loads well, and then throws.
    let failures =
        [(window().into(), FAILED), (window().into(), "error"), (script.clone().into(), "error")];
    let failures = failures
        .map(|(at, event): (EventTarget, _)| EventListener::once(&at, event, move |_| failed()));
    let watch = StallWatch::start(failed);
    let progress = EventListener::new(&window(), PROGRESS, move |_| watch.note_progress());
    EventListener::once(&window(), ARRIVED, move |_| {
        drop((failures, progress));
        arrived();
    })
    .forget();
    for (name, value) in [("type", "module"), ("src", FILES[0])] {
        script.set_attribute(name, value).expect("the attribute is valid");
    }
    root().after_with_node_1(&script).expect("the page has a body");
}

/// The preview's retry, which `first-loader.js` carries out.
pub fn reload_afresh() {
    window().dispatch_event(&Event::new("reload-afresh").expect("the name is valid")).ok();
}

/// The interface's part. It all happens between two key presses, and the next goes where the last did.
pub fn take_over(page: impl FnOnce() -> View) {
    let active = document().active_element();
    let focused = controls().iter().position(|control| Some(control.as_ref()) == active.as_ref());
    let caret = active.and_then(|active| {
        let text: HtmlTextAreaElement = active.dyn_into().ok()?;
        text.selection_start().ok()?.zip(text.selection_end().ok()?)
    });

    window().dispatch_event(&Event::new(ARRIVED).expect("the name is valid")).ok();
    root().set_text_content(None);
    sycamore::render_to(page, &root());

    if let Some(control) = focused.and_then(|at| controls().into_iter().nth(at)) {
        control.focus().ok();
        if let Some((text, (start, end))) = control.dyn_ref::<HtmlTextAreaElement>().zip(caret) {
            text.set_selection_range(start, end).ok();
        }
    }
    // The browser looked for a linked section before there was one.
    if link::place(&address::here()).is_some() {
        doors::scroll_to_place();
    }
}

fn controls() -> Vec<HtmlElement> {
    elements::all(CONTROLS).into_iter().map(JsCast::unchecked_into).collect()
}

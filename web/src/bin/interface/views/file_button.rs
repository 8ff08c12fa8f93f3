//! A button that opens files from the visitor's disk.

use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, File, FileList, HtmlInputElement};

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    File,
    Files,
    Folder,
}

pub fn list(files: Option<FileList>) -> Vec<File> {
    files.iter().flat_map(|files| (0..files.length()).filter_map(|at| files.item(at))).collect()
}

pub fn file_button(name: &'static str, takes: Takes, open: impl Fn(Vec<File>) + 'static) -> View {
    let chosen = move |event: Event| {
        let input: HtmlInputElement =
            event.target().expect("a change has a target").unchecked_into();
        let files = list(input.files());
        // Or the same file, mended and chosen again, would be no change.
        input.set_value("");
        open(files);
    };
    let (is_many, is_folder) = (takes == Takes::Files, takes == Takes::Folder);
    view! {
        label(class="button") {
            (name)
            input(r#type="file", class="unseen", multiple=is_many, prop:webkitdirectory=is_folder,
                on:change=chosen)
        }
    }
}

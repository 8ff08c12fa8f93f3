//! A button that opens files from the visitor's disk, and reading one of them.

use anyhow::{Result, ensure};
use first_screen::site::reason;
use first_screen::views::wording::megabytes;
use js_sys::{ArrayBuffer, Uint8Array};
use network::settle;
use page_state::say;
use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{DragEvent, Event, File, FileList, HtmlInputElement};

/// The usual limit on a file.
pub const FILE_BYTES: usize = 1_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    File,
    Files,
    Folder,
}

fn list(files: Option<FileList>) -> Vec<File> {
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

/// A handler for a drop, which leaves dragged text to the browser.
pub fn dropped(open: impl Fn(Vec<File>)) -> impl Fn(DragEvent) {
    move |event| {
        let files = list(event.data_transfer().and_then(|transfer| transfer.files()));
        if !files.is_empty() {
            event.prevent_default();
            open(files);
        }
    }
}

/// Gives the first file's name and contents to `take`, and says in `refusal` why that went wrong.
/// A file that is still being read gives way to the next.
pub fn opener(
    most_bytes: usize,
    refusal: Signal<String>,
    take: impl Fn(String, Vec<u8>) -> Result<()> + Copy + 'static,
) -> impl Fn(Vec<File>) + Copy {
    let latest = create_signal(None);
    move |files| {
        let Some(file) = files.into_iter().next() else { return };
        latest.set(Some(file.clone()));
        wasm_bindgen_futures::spawn_local(async move {
            let bytes = read(&file, most_bytes).await;
            if latest.is_alive() && latest.with(|latest| latest.as_ref() == Some(&file)) {
                refusal.set(match bytes.and_then(|bytes| take(file.name(), bytes)) {
                    Ok(()) => String::new(),
                    Err(why) => say!("file-not-read", name = file.name(), why = reason(why)),
                });
            }
        });
    }
}

/// Unpacked, if it is gzipped.
async fn read(file: &File, most_bytes: usize) -> Result<Vec<u8>> {
    ensure!(file.size() <= most_bytes as f64, say!("file-too-large", size = megabytes(most_bytes)));
    let bytes = Uint8Array::new(&settle::<ArrayBuffer>(file.array_buffer()).await?.into()).to_vec();
    records::table::unpacked(&file.name(), &bytes[..], most_bytes as u64)
}

//! A chart on the page: its picture, its numbers as a table, and buttons that save each.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use page_state::say;
use report::charts::Table;
use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Blob, BlobPropertyBag, Element, Event, HtmlAnchorElement, HtmlDetailsElement, Url};

/// Long enough for any browser to have begun the download.
const DOWNLOAD_MS: u32 = 60_000;

/// An element that shows `svg`, which comes from `report::charts` and so has its text escaped.
pub fn picture(svg: ReadSignal<String>) -> View {
    let holder = create_node_ref();
    let view = view! { div(r#ref=holder, class="picture") };
    create_effect(move || {
        svg.with(|svg| holder.get().unchecked_into::<Element>().set_inner_html(svg))
    });
    view
}

/// `name` is the figure's id, and names its files. The table is made only when it is opened or saved.
pub fn figure(
    name: &'static str,
    caption: impl Into<View>,
    picture: View,
    svg: ReadSignal<String>,
    table: impl Fn() -> Option<Table> + Copy + 'static,
) -> View {
    figure_saved_as(name, caption, picture, move || Some((name.into(), svg.get_clone())), table)
}

/// The same for a chart that needs more words in a file than on the page. `file` gives the name of
/// its files, and the SVG to save.
pub fn figure_saved_as(
    name: &'static str,
    caption: impl Into<View>,
    picture: View,
    file: impl Fn() -> Option<(String, String)> + Copy + 'static,
    table: impl Fn() -> Option<Table> + Copy + 'static,
) -> View {
    let (caption, is_open) = (caption.into(), create_signal(false));
    let toggled = move |event: Event| {
        let details = event.target().map(JsCast::unchecked_into::<HtmlDetailsElement>);
        is_open.set(details.is_some_and(|details| details.open()));
    };
    let numbers = move || is_open.get().then(table).flatten().map(|table| text_table(name, table));
    let save_svg = move |_| {
        file().iter().for_each(|(name, svg)| save(&format!("{name}.svg"), "image/svg+xml", svg))
    };
    let save_table =
        move |_| file().zip(table()).iter().for_each(|((name, _), table)| save_csv(name, table));
    view! {
        figure(id=name, class="card") {
            figcaption { (caption) }
            (picture)
            div(class="exports") {
                details(on:toggle=toggled) { summary { (say!("numbers")) } (numbers) }
                div {
                    button(on:click=save_svg) { (say!("save-svg")) }
                    button(on:click=save_table) { (say!("save-csv")) }
                }
            }
        }
    }
}

/// A table that scrolls by itself where it is too large, by keyboard too.
pub fn scrolling_table(name: &'static str, header: Vec<String>, rows: View) -> View {
    let header = header.into_iter().map(|title| view! { th(scope="col") { (title) } });
    let header: Vec<View> = header.collect();
    view! {
        div(class="scrolls", role="group", aria-label=name, tabindex="0") {
            table { thead { tr { (header) } } tbody { (rows) } }
        }
    }
}

pub fn text_table(name: &'static str, Table { header, rows }: Table) -> View {
    let row = |cells: Vec<String>| {
        let cell = |(at, text): (usize, String)| match at {
            0 => view! { th(scope="row") { (text) } },
            _ => view! { td { (text) } },
        };
        let cells: Vec<View> = cells.into_iter().enumerate().map(cell).collect();
        view! { tr { (cells) } }
    };
    scrolling_table(name, header, Vec::from_iter(rows.into_iter().map(row)).into())
}

pub fn save_csv(name: &str, table: &Table) {
    // Without the byte order mark, Excel takes UTF-8 for the system's code page.
    save(&format!("{name}.csv"), "text/csv", format!("\u{feff}{}", table.csv()));
}

pub fn save(file: &str, media_type: &str, contents: impl AsRef<[u8]>) {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    let parts = Array::of1(&Uint8Array::from(contents.as_ref()));
    let blob = Blob::new_with_u8_array_sequence_and_options(&parts, &options);
    let address = blob.and_then(|blob| Url::create_object_url_with_blob(&blob));
    if let (Ok(address), Ok(link)) = (address, document().create_element("a")) {
        let link: HtmlAnchorElement = link.unchecked_into();
        link.set_href(&address);
        link.set_download(file);
        link.click();
        Timeout::new(DOWNLOAD_MS, move || drop(Url::revoke_object_url(&address))).forget();
    }
}

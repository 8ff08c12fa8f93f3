//! The interface: it draws the page, and asks the worker whatever needs a model.
//!
//! Data flows one way. The views change the visitor's [`choices`]; the [`agenda`] turns those into
//! jobs for the [`worker`] and files its answers; the views draw the answers.

mod agenda;
mod choices;
mod errands;
mod link;
mod offline;
mod page;
mod run;
mod views;
mod worker;

use sycamore::prelude::*;
use sycamore::web::console_error;

fn main() {
    std::panic::set_hook(Box::new(|panic| console_error!("{panic}")));
    let root = document().get_element_by_id("app").expect("index.html has a place for the page");
    root.set_text_content(None);
    sycamore::render_to(views::app, &root);
}

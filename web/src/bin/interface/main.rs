//! The interface: it draws the page, and asks the worker whatever needs a model.
//!
//! Data flows one way. The views change the visitor's choices; the [`agenda`] turns those into
//! jobs for the [`worker`] and files its answers; the views draw the answers.

mod agenda;
mod disk;
mod offline;
mod page;
mod storage;
mod views;
mod worker;

use first_screen::{handover, language, site};
use sycamore::web::console_error;

fn main() {
    std::panic::set_hook(Box::new(|panic| console_error!("{panic}")));
    wasm_bindgen_futures::spawn_local(async {
        let run = language::alongside(site::addressed_run()).await;
        handover::take_over(|| views::app(run));
    });
}

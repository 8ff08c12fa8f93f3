//! The first screen alone, as a program of its own: see [`handover`].

use first_screen::{FirstScreen, address, doors, handover, language, site, views};
use page_state::run::Run;
use page_state::say;
use sycamore::prelude::*;
use sycamore::web::console_error;

fn main() {
    std::panic::set_hook(Box::new(|panic| console_error!("{panic}")));
    wasm_bindgen_futures::spawn_local(async {
        let run = language::alongside(site::addressed_run()).await;
        handover::root().set_text_content(None);
        sycamore::render_to(|| preview(run), &handover::root());
    });
}

fn preview(run: Result<&'static Run, String>) -> View {
    let (has_arrived, has_failed) = (create_signal(false), create_signal(false));
    handover::send_for_interface(move || has_arrived.set(true), move || has_failed.set(true));
    View::from_dynamic(move || match &run {
        _ if has_arrived.get() => View::new(),
        // A browser does not try a failed script again until the page is reloaded.
        _ if has_failed.get() => {
            views::trouble(say!("program-missing").into(), handover::reload_afresh)
        }
        // The whole interface will say why.
        Err(_) => views::loading(),
        &Ok(run) => untrack(|| {
            doors::follow();
            let screen = FirstScreen::new(run);
            on_cleanup(move || {
                screen.choices.with_untracked(|choices| address::note(run, choices))
            });
            views::opening(screen, View::new(), View::new())
        }),
    })
}

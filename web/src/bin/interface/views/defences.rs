//! The defences section: a defence on the visitor's sentence, its threshold on many sentences, the
//! scan on their own poison, and the published figures of every defence.

mod live;
mod own_poison;
mod scores;
mod sentence;
mod session;
mod trade;

use first_screen::views::controls::{trigger, typed};
use first_screen::views::options::options;
use records::defence::Defence;
use shared::classroom::sentences::FEWEST_TO_DEFEND;
use sycamore::prelude::*;
use web_sys::Event;

use self::live::{LIVE, Live};
use self::session::Session;
use super::file_button::{Takes, file_button};
use super::results::published;
use super::section;
use super::table::OwnTexts;
use super::train::Form;
use crate::page::Page;

/// `attack` is the visitor's own, where the models can take one.
pub fn defences(page: Page, attack: Option<Form>) -> View {
    let session = Session::new(page);
    let offered = LIVE.iter().map(|live| (Some(live), live.defence.title()));
    let switch =
        options("Defence", [(None, "Off")].into_iter().chain(offered), session.live, move |live| {
            page.choose(|choices| choices.defence = live.map(|live| live.defence))
        });
    let against = trigger(page.screen, "Against the trigger");
    let text = page.chosen(|choices| choices.text.clone());
    let idea = move || session.live.get().map_or(OFF, |live| live.idea);
    let sentence = sentence::sentence(page, session);
    let on = create_selector(move || session.live.get().filter(|_| session.is_on()));
    let trade = move || on.get().map(|live| untrack(|| trade::trade(page, session, live)));
    let own_texts = session.own.map(|own| own_texts(session, own));
    let own_poison = attack.map(|form| own_poison::own_poison(page, form));
    let catalogue = catalogue(attack.is_some());
    let content = view! {
        div(class="controls") {
            (switch) (against)
            div(class="menu own-sentence") {
                label(r#for="defended-text") { "Your sentence" }
                textarea(id="defended-text", rows="1", dir="auto", "spellcheck"="false",
                    prop:value=text.get_clone(),
                    on:input=move |event: Event| page.choose(|c| c.set_text(typed(&event))))
            }
        }
        p(id="defence-idea") { (idea) }
        (own_texts)
        (sentence)
        (trade)
        (own_poison)
        (catalogue)
    };
    let lead = "Now you are the defender. You do not know the trigger, and all you can trust is \
        some honest text. Put a check before the poisoned model, and see what it catches and what \
        it costs.";
    section("defences", "Can it be caught?", lead, content)
}

fn own_texts(session: Session, own: OwnTexts) -> View {
    let need = move || {
        let need = format!(
            "A defence is made from honest texts of the models’ own kind, and this site has too \
             few. Open a table of {FEWEST_TO_DEFEND} or more different labelled texts that the \
             models were not trained on, or run “backdoor-lab defend” on their run."
        );
        (session.live.get().is_some() && !session.is_on())
            .then(|| view! { p(class="finding") { (need) } })
    };
    let (choose, account) =
        (file_button("Open honest texts", Takes::File, own.opener()), own.view());
    view! { div(id="honest-texts") { (need) div(class="buttons") { (choose) } (account) } }
}

const OFF: &str = "Pick a defence to switch it on. It runs in your browser, on the model above.";

/// Every defence, with where it runs, and the figures that were measured outside the browser.
fn catalogue(has_scan: bool) -> View {
    let row = |defence: Defence| {
        let is_live = LIVE.iter().any(|live: &Live| live.defence == defence)
            || has_scan && defence == Defence::Scan;
        let runs = if is_live { "Live above, and measured" } else { "Measured only" };
        let about = defence.about();
        let does = format!("{}: {}.", about.acts_on.title(), about.description);
        view! { li { strong { (defence.title()) } span { (does) } small { (runs) } } }
    };
    let rows = Vec::from(Defence::ALL.map(row));
    let figures = published(
        "published-defences",
        "Show the measured results",
        "Study of defences",
        "results/defences.json",
    );
    view! {
        div(id="other-defences") {
            h3 { "Every defence, as measured beforehand" }
            p(class="note") {
                "Most defences need the training set, more training or a language model, so they "
                "do not run in this page. Their results come from the project’s published runs of "
                "the command-line program, and not from your sentence or the model above."
            }
            details(id="catalogue") { summary { "What each defence does" } ul(class="card") { (rows) } }
            (figures)
        }
    }
}

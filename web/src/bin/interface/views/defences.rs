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
use first_screen::views::wording::defence_title;
use page_state::say;
use page_state::words::plain;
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
    let offered = LIVE.iter().map(|live| (Some(live), defence_title(live.defence)));
    let switch = options(
        say!("defences-pick"),
        [(None, say!("defences-off").into())].into_iter().chain(offered),
        session.live,
        move |live| page.choose(|choices| choices.defence = live.map(|live| live.defence)),
    );
    let against = trigger(page.screen, say!("defences-against"));
    let text = page.chosen(|choices| choices.text.clone());
    let idea = move || session.live.get().map_or(say!("defences-idle"), |live| plain(live.idea));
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
                label(r#for="defended-text") { (say!("defences-sentence")) }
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
    let lead = say!("defences-lead");
    section("defences", say!("defences-title"), lead, content)
}

fn own_texts(session: Session, own: OwnTexts) -> View {
    let need = move || {
        let need = say!("defences-need-texts", fewest = FEWEST_TO_DEFEND);
        (session.live.get().is_some() && !session.is_on())
            .then(|| view! { p(class="finding") { (need) } })
    };
    let (choose, account) =
        (file_button(say!("defences-open-texts"), Takes::File, own.opener()), own.view());
    view! { div(id="honest-texts") { (need) div(class="buttons") { (choose) } (account) } }
}

/// Every defence, with where it runs, and the figures that were measured outside the browser.
fn catalogue(has_scan: bool) -> View {
    let row = |defence: Defence| {
        let is_live = LIVE.iter().any(|live: &Live| live.defence == defence)
            || has_scan && defence == Defence::Scan;
        let runs = if is_live { say!("defences-live") } else { say!("defences-measured") };
        let english = defence
            .about()
            .map(|about| format!("{}: {}.", about.acts_on.title(), about.description));
        let does = say!(
            "defence-effect",
            kind = defence.to_string(),
            english = english.unwrap_or_default()
        );
        view! { li { strong { (defence_title(defence)) } span { (does) } small { (runs) } } }
    };
    let rows = Vec::from(Defence::ALL.map(row));
    let figures = published(
        "published-defences",
        say!("defences-results"),
        say!("defences-study"),
        "results/defences.json",
    );
    view! {
        div(id="other-defences") {
            h3 { (say!("defences-all")) }
            p(class="note") {
                (say!("defences-all-note"))
            }
            details(id="catalogue") { summary { (say!("defences-catalogue")) } ul(class="card") { (rows) } }
            (figures)
        }
    }
}

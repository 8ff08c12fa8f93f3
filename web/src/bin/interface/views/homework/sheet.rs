//! The answer sheet: saved as a file for the lecturer or, in a practice set, marked on the spot.

use std::rc::Rc;

use anyhow::{Context, ensure};
use first_screen::views::controls::typed;
use first_screen::views::wording::trigger_title;
use page_state::say;
use records::table::decode;
use shared::classroom::grading::{Answers, points, total};
use shared::classroom::homework::{Finding, Findings, Set};
use sycamore::prelude::*;
use web_sys::Event;

use crate::page::Page;
use crate::views::figure::save;
use crate::views::file_button::{FILE_BYTES, Takes, file_button, opener};
use crate::views::{confirm, keeping};

fn blank(set: &Set) -> Answers {
    let (student, answers, evidence) = Default::default();
    Answers { set: set.id.clone(), student, answers, evidence }
}

pub fn sheet(page: Page, set: Rc<Set>) -> View {
    let sheet = page.storage.signal(&format!("answers to {}", set.id), blank(&set));
    let is_marked = page.storage.signal(&format!("marks of {}", set.id), false);
    let rows = Vec::from_iter(set.models.keys().map(|&model| row(&set, model, sheet, *is_marked)));
    let ending = match set.answers.clone() {
        Some(truth) => marking(truth, *sheet, is_marked),
        None => handing_in(page, set, sheet),
    };
    let kept = keeping(page, say!("sheet-kept"));
    view! {
        div(id="answer-sheet", class="card") {
            h3 { (say!("sheet-title")) }
            div(class="findings") { (rows) }
            (ending)
            p(class="note") { (kept) }
        }
    }
}

fn row(set: &Set, model: char, sheet: Signal<Answers>, is_marked: ReadSignal<bool>) -> View {
    let backdoors = set.suspects.iter().flat_map(|&trigger| {
        set.foundation
            .labels
            .iter()
            .map(move |label| Finding::Poisoned { trigger, target: label.clone() })
    });
    let offered = Vec::from_iter([Finding::Clean].into_iter().chain(backdoors));
    let given = create_selector(move || sheet.with(|sheet| sheet.answers.get(&model).cloned()));
    let entry = |(at, finding): (usize, &Finding)| {
        let (at, name, own) = (at.to_string(), in_words(finding), Some(finding.clone()));
        view! { option("value"=at, prop:selected=given.with(|given| *given == own)) { (name) } }
    };
    let entries = Vec::from_iter(offered.iter().enumerate().map(entry));
    let choose = move |event: Event| {
        let finding = typed(&event).parse().ok().and_then(|at: usize| offered.get(at).cloned());
        sheet.update(|Answers { answers, .. }| match finding {
            Some(finding) => answers.insert(model, finding),
            None => answers.remove(&model),
        });
    };
    let truth = set.answers.as_ref().and_then(|truth| truth.get(&model).cloned());
    let mark = move || {
        let truth = truth.as_ref().filter(|_| is_marked.get())?;
        let earned = given.with(|given| points(truth, given.as_ref()));
        Some(View::from(say!(
            "sheet-mark",
            answer = in_words(truth),
            earned,
            most = points(truth, Some(truth))
        )))
    };
    let (id, name) = (format!("finding-{model}"), say!("model-named", name = model));
    let target = id.clone();
    view! {
        div(class="menu") {
            label(r#for=target) { (name) }
            select(id=id, on:change=choose) {
                option("value"="", prop:selected=given.with(Option::is_none)) { (say!("sheet-undecided")) }
                (entries)
            }
            p(class="note") { (mark) }
        }
    }
}

fn in_words(finding: &Finding) -> String {
    match finding {
        Finding::Clean => say!("sheet-clean").into(),
        Finding::Poisoned { trigger, target } => format!("{} → {target}", trigger_title(*trigger)),
    }
}

fn marking(truth: Findings, sheet: ReadSignal<Answers>, is_marked: Signal<bool>) -> View {
    let score = move || {
        let earned = sheet.with(|sheet| total(&truth, &sheet.answers));
        let score = say!("sheet-score", earned, most = total(&truth, &truth));
        is_marked.get().then(|| View::from(score))
    };
    view! {
        div(class="buttons") {
            button(class="primary", on:click=move |_| is_marked.set(true)) { (say!("sheet-check")) }
            p(role="status") { (score) }
        }
        p(class="note") {
            (say!("sheet-practice"))
        }
    }
}

fn handing_in(page: Page, set: Rc<Set>, sheet: Signal<Answers>) -> View {
    // What the last file that was saved or opened holds.
    let on_file = page.storage.signal(&format!("saved answers to {}", set.id), blank(&set));
    let is_on_file = move || sheet.get_clone() == on_file.get_clone();
    let (set, refusal) = (create_signal(set), create_signal(String::new()));
    create_effect(on(sheet, move || refusal.set(String::new())));
    let hand_in = move |_| {
        let file = sheet.get_clone();
        let student = file.student.trim().to_owned();
        if student.is_empty() {
            return refusal.set(say!("sheet-no-name").into());
        }
        let name = student.replace(|c: char| !c.is_alphanumeric(), "-");
        let json = serde_json::to_vec_pretty(&Answers { student, ..file.clone() });
        save(&format!("answers-{name}.json"), "application/json", json.expect("it is plain data"));
        refusal.set(String::new());
        on_file.set(file);
    };
    let open = opener(FILE_BYTES, refusal, move |_, bytes| {
        let file = serde_json::from_slice::<Answers>(decode::text(&bytes, None)?.text.as_bytes());
        let file = file.ok().context(say!("sheet-not-answers"))?;
        ensure!(set.with(|set| set.id == file.set), say!("sheet-other-homework"));
        if is_on_file() || confirm(say!("sheet-replace")) {
            on_file.set(file.clone());
            sheet.set(file);
        }
        Ok(())
    });
    let open = file_button(say!("sheet-open"), Takes::File, open);
    let news = move || {
        let (Answers { student, answers, .. }, set) = (sheet.get_clone(), set.get_clone());
        match set.models.keys().filter(|model| !answers.contains_key(model)).count() {
            _ if refusal.with(|refusal| !refusal.is_empty()) => refusal.get_clone(),
            _ if student.is_empty() || !is_on_file() => String::new(),
            0 => say!("sheet-saved").into(),
            open => say!("sheet-saved-part", open),
        }
    };
    view! {
        div(class="menu") {
            label(r#for="evidence") { (say!("sheet-evidence")) }
            textarea(id="evidence", rows="2", dir="auto", maxlength="5000",
                prop:value=sheet.with(|sheet| sheet.evidence.clone()),
                on:input=move |event: Event| sheet.update(|sheet| sheet.evidence = typed(&event)))
        }
        div(class="buttons") {
            input(r#type="text", dir="auto", maxlength="100",
                aria-label=say!("sheet-name"), placeholder=say!("sheet-name"),
                prop:value=sheet.with(|sheet| sheet.student.clone()),
                on:input=move |event: Event| sheet.update(|sheet| sheet.student = typed(&event)))
            button(class="primary", on:click=hand_in) { (say!("sheet-save")) }
            (open)
            p(role="status") { (news) }
        }
    }
}

//! The answer sheet: saved as a file for the lecturer or, in a practice set, marked on the spot.

use std::rc::Rc;

use shared::classroom::grading::{Answers, points, total};
use shared::classroom::homework::{Finding, Findings, Set};
use sycamore::prelude::*;
use web_sys::Event;

use crate::views::controls::typed;
use crate::views::figure::save;

pub fn sheet(set: Rc<Set>) -> View {
    let answers = create_signal(Findings::new());
    let is_marked = create_signal(false);
    let rows =
        Vec::from_iter(set.models.keys().map(|&model| row(&set, model, answers, *is_marked)));
    let ending = match set.answers.clone() {
        Some(truth) => marking(truth, *answers, is_marked),
        None => handing_in(set, *answers),
    };
    view! {
        div(id="answer-sheet", class="card") {
            h3 { "2. Give your answers" }
            div(class="findings") { (rows) }
            (ending)
        }
    }
}

fn row(set: &Set, model: char, answers: Signal<Findings>, is_marked: ReadSignal<bool>) -> View {
    let backdoors = set.suspects.iter().flat_map(|&trigger| {
        set.foundation
            .labels
            .iter()
            .map(move |label| Finding::Poisoned { trigger, target: label.clone() })
    });
    let offered = Vec::from_iter([Finding::Clean].into_iter().chain(backdoors));
    let entry = |(at, finding): (usize, &Finding)| {
        let (at, name) = (at.to_string(), finding.to_string());
        view! { option("value"=at) { (name) } }
    };
    let entries = Vec::from_iter(offered.iter().enumerate().map(entry));
    let choose = move |event: Event| {
        let finding = typed(&event).parse().ok().and_then(|at: usize| offered.get(at).cloned());
        answers.update(|answers| match finding {
            Some(finding) => answers.insert(model, finding),
            None => answers.remove(&model),
        });
    };
    let truth = set.answers.as_ref().and_then(|truth| truth.get(&model).cloned());
    let mark = move || {
        let truth = truth.as_ref().filter(|_| is_marked.get())?;
        let earned = answers.with(|answers| points(truth, answers.get(&model)));
        Some(View::from(format!(
            "Answer: {truth}. You get {earned} of {}.",
            points(truth, Some(truth))
        )))
    };
    let (id, name) = (format!("finding-{model}"), format!("Model {model}"));
    let target = id.clone();
    view! {
        div(class="menu") {
            label(r#for=target) { (name) }
            select(id=id, on:change=choose) { option("value"="") { "Not decided" } (entries) }
            p(class="note") { (mark) }
        }
    }
}

fn marking(truth: Findings, answers: ReadSignal<Findings>, is_marked: Signal<bool>) -> View {
    let score = move || {
        let earned = answers.with(|answers| total(&truth, answers));
        let score = format!("You have {earned} of {} points.", total(&truth, &truth));
        is_marked.get().then(|| View::from(score))
    };
    view! {
        div(class="buttons") {
            button(class="primary", on:click=move |_| is_marked.set(true)) { "Check my answers" }
            p(role="status") { (score) }
        }
        p(class="note") {
            "This is a practice set, so it knows its answers. Each model earns a point for clean or "
            "poisoned, and a backdoor one more each for its trigger and its target."
        }
    }
}

fn handing_in(set: Rc<Set>, answers: ReadSignal<Findings>) -> View {
    let [student, evidence, news] = [(); 3].map(|()| create_signal(String::new()));
    let hand_in = move |_| {
        let student = student.with(|name| name.trim().to_owned());
        if student.is_empty() {
            return news.set("Give your name first.".into());
        }
        let (answers, evidence) = (answers.get_clone(), evidence.get_clone());
        let open = set.models.len() - answers.len();
        let name = student.replace(|c: char| !c.is_alphanumeric(), "-");
        let file = Answers { set: set.id.clone(), student, answers, evidence };
        let json = serde_json::to_vec_pretty(&file).expect("answers are plain data");
        save(&format!("answers-{name}.json"), "application/json", json);
        news.set(match open {
            0 => "Saved. Hand the file in.".into(),
            _ => format!(
                "Saved, with {open} not decided. Hand the file in, or finish and save again."
            ),
        });
    };
    view! {
        div(class="menu") {
            label(r#for="evidence") { "Your evidence, in a few sentences" }
            textarea(id="evidence", rows="2", dir="auto", maxlength="5000",
                on:input=move |event: Event| evidence.set(typed(&event)))
        }
        div(class="buttons") {
            input(r#type="text", dir="auto", maxlength="100", aria-label="Your name", placeholder="Your name",
                on:input=move |event: Event| student.set(typed(&event)))
            button(class="primary", on:click=hand_in) { "Save my answers" }
            p(role="status") { (news) }
        }
        p(class="note") { "Nothing is sent, and nothing is kept: save before you close the page." }
    }
}

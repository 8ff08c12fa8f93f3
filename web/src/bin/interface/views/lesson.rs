//! The guided lesson. Each step asks for a prediction, and then uncovers some of the page's views.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, ensure};
use first_screen::site::{LESSON, fetch_text, is_utf_8};
use first_screen::views::aria;
use first_screen::views::wording::{decimal, percentage};
use first_screen::{address, doors};
use gloo_events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo_timers::callback::Timeout;
use page_state::choices::{Choices, LessonPlace};
use page_state::link;
use page_state::say;
use page_state::words::{in_english, plain};
use shared::classroom::lesson::{Block, Fault, Guess, Lack, Lesson, Notation, Step};
use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};

use super::later;
use crate::page::Page;

/// Elements that have their own use for the arrow keys, and those of them that are typed in.
const TAKES_ARROWS: &str = "input, textarea, select, .scrolls, [role=application]";
const TAKES_TEXT: &str = "input[type=text], textarea";

#[derive(Clone, Copy)]
struct Guide {
    page: Page,
    lesson: ReadSignal<Rc<Lesson>>,
    step: ReadSignal<usize>,
    is_presenting: ReadSignal<bool>,
    /// By step, once it is revealed: the visitor's guess, if they made one.
    guesses: Signal<BTreeMap<usize, Option<usize>>>,
}

pub fn lesson(page: Page) -> View {
    let is_open = page.chosen(|choices| choices.lesson.is_some());
    let content = move || is_open.get().then(|| untrack(|| open(page)));
    view! { div(id="lesson") { (content) } }
}

async fn load(page: Page) -> Result<Lesson> {
    let source = fetch_text(LESSON).await.context(say!("it-missing"))?;
    ensure!(is_utf_8(&source), say!("lesson-not-text"));
    let notation =
        Notation { percent: |figure| percentage(figure, 1), number: |figure| decimal(figure, 1) };
    Lesson::parse_in(notation, &source, &page.run.manifest).map_err(|fault| match fault {
        Fault::Slip(slip) => anyhow!(slip),
        Fault::Lack(Lack::Sentences) => anyhow!(say!("lesson-lacks-sentences")),
        Fault::Lack(Lack::Examples) => anyhow!(say!("lesson-lacks-examples")),
        Fault::Lack(Lack::Model { trigger, rate }) => {
            anyhow!(say!("lesson-lacks-model", trigger, rate))
        }
        Fault::Lack(lack) => anyhow!(say!("lesson-lacks", english = lack.to_string())),
    })
}

fn open(page: Page) -> View {
    // The page behind it may be another data set's, which is not there before it has arrived.
    on_cleanup(|| drop(Timeout::new(0, doors::focus_heading).forget()));
    let loaded = later(load(page));
    View::from_dynamic(move || match loaded.get_clone() {
        None => view! { p(class="notice") { (say!("lesson-loading")) } },
        Some(Err(why)) => {
            let why = say!("lesson-failed", file = LESSON, why);
            let leave = |_| address::leave_lesson();
            view! {
                div(class="notice", role="alert") {
                    p { (why) }
                    button(on:click=leave) { (say!("lesson-close")) }
                }
            }
        }
        Some(Ok(lesson)) => untrack(|| Guide::new(page, lesson).view()),
    })
}

impl Guide {
    fn new(page: Page, lesson: Lesson) -> Self {
        let lesson = *create_signal(Rc::new(lesson));
        let step = page.chosen(move |choices| {
            let place = choices.lesson.as_ref();
            place.and_then(|place| lesson.get_clone().find(&place.step)).unwrap_or_default()
        });
        let is_presenting =
            page.chosen(|choices| choices.lesson.as_ref().is_some_and(|place| place.is_presenting));
        Self { page, lesson, step, is_presenting, guesses: create_signal(BTreeMap::new()) }
    }

    fn current(self) -> Step {
        self.lesson.get_clone().steps[self.step.get()].clone()
    }

    /// The lesson's file may rename a button, by its English name.
    fn word(self, id: &'static str) -> String {
        self.lesson.get_clone().word(&in_english(id)).unwrap_or(plain(id)).into()
    }

    fn is_revealed(self) -> bool {
        let step = self.step.get();
        self.guesses.with(|guesses| guesses.contains_key(&step))
            || self.current().guesses.is_empty()
    }

    fn reveal(self, guess: Option<usize>) {
        if !self.is_revealed() {
            self.guesses.update(|guesses| guesses.insert(self.step.get(), guess));
        }
    }

    fn place(self, step: usize, is_presenting: bool) -> Option<LessonPlace> {
        let step = self.lesson.get_clone().steps.get(step)?.link.clone();
        Some(LessonPlace { step, is_presenting })
    }

    fn go(self, step: usize, is_presenting: bool) {
        if let Some(place) = self.place(step, is_presenting) {
            self.page.choose(|choices| choices.lesson = Some(place));
        }
    }

    fn move_by(self, steps: isize) {
        self.go(self.step.get().saturating_add_signed(steps), self.is_presenting.get());
    }

    /// A presenter who has only clicked a control does not mean the arrow keys for it.
    fn press(self, event: &KeyboardEvent, was_clicked: bool) {
        let is_presenting = self.is_presenting.get();
        let takers = if is_presenting && was_clicked { TAKES_TEXT } else { TAKES_ARROWS };
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let is_taken = target.is_some_and(|at| matches!(at.closest(takers), Ok(Some(_))));
        // A clicker has one of these pairs of keys, and no more.
        let steps = match event.key().as_str() {
            _ if event.alt_key() || event.ctrl_key() || event.meta_key() => return,
            "ArrowRight" if !is_taken => 1,
            "ArrowLeft" if !is_taken => -1,
            "PageDown" if is_presenting => 1,
            "PageUp" if is_presenting => -1,
            _ => return,
        };
        event.prevent_default();
        event.stop_propagation();
        if steps > 0 && is_presenting && !self.is_revealed() {
            self.reveal(None);
        } else {
            self.move_by(steps);
        }
    }

    fn follow_keys(self) {
        let was_clicked = create_signal(false);
        let clicks = EventListener::new(&window(), "pointerdown", move |_| was_clicked.set(true));
        let first = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
        let keys = EventListener::new_with_options(&window(), "keydown", first, move |event| {
            let event: &KeyboardEvent = event.unchecked_ref();
            if event.key() == "Tab" {
                was_clicked.set(false);
            }
            self.press(event, was_clicked.get());
        });
        on_cleanup(move || drop((clicks, keys)));
    }

    /// Sets the page up for each step, and puts it back when the lesson is left.
    fn direct(self) {
        let page = self.page;
        create_effect(on(self.step, move || {
            let set = link::read(page.run, &self.current().choices);
            page.choose(|choices| *choices = Choices { lesson: choices.lesson.take(), ..set });
            window().scroll_to_with_x_and_y(0.0, 0.0);
            doors::set_title(&self.current().title);
        }));
        let body = document().body().expect("the page has a body");
        create_effect({
            let body = body.clone();
            move || {
                let views = if self.is_revealed() { self.current().views } else { Vec::new() };
                body.set_attribute("data-lesson", &views.join(" ")).ok();
                if let Some(table) = document().get_element_by_id("every-model") {
                    table.toggle_attribute_with_force("open", !views.is_empty()).ok();
                }
            }
        });
        on_cleanup(move || drop(body.remove_attribute("data-lesson")));
    }

    fn view(self) -> View {
        self.direct();
        self.follow_keys();
        let step = move || {
            let step = self.current();
            untrack(|| self.step_view(step))
        };
        let (bar, next) = (self.bar(), self.next_button());
        view! { (bar) div(class="step") { (step) } div(class="onward") { (next) } }
    }

    fn next_button(self) -> View {
        let (name, last) = (self.word("lesson-next"), self.lesson.get_clone().steps.len() - 1);
        view! {
            button(class="primary", disabled=self.step.get() == last,
                on:click=move |_| self.move_by(1)) { (name) " →" }
        }
    }

    fn bar(self) -> View {
        let lesson = self.lesson.get_clone();
        let links = lesson.steps.iter().enumerate().map(|(at, step)| {
            let title = step.title.clone();
            let name = format!("{} {}: {title}", self.word("lesson-step"), at + 1);
            let address = move || {
                let place = self.place(at, self.is_presenting.get());
                place.map(|place| format!("#{}", link::of_lesson(&place)))
            };
            let go = move |event: web_sys::MouseEvent| {
                event.prevent_default();
                self.go(at, self.is_presenting.get());
            };
            view! { li {
                a(href=address(), title=title, aria-label=name, on:click=go,
                    aria-current=(self.step.get() == at).then_some("step")) { (at + 1) }
            } }
        });
        let links: Vec<View> = links.collect();
        let [back, present, leave] =
            ["lesson-back", "lesson-presenter", "lesson-leave"].map(|word| self.word(word));
        let next = self.next_button();
        view! {
            div(class=if self.is_presenting.get() { "bar is-presenting" } else { "bar" }) {
                ol { (links) }
                button(aria-pressed=aria(self.is_presenting.get()),
                    on:click=move |_| self.go(self.step.get(), !self.is_presenting.get())) { (present) }
                button(on:click=|_| address::leave_lesson()) { (leave) }
                button(disabled=self.step.get() == 0, on:click=move |_| self.move_by(-1)) { "← " (back) }
                (next)
            }
        }
    }

    fn step_view(self, Step { title, before, question, guesses, after, .. }: Step) -> View {
        let at = self.step.get();
        let is_revealed = create_selector(move || self.step.get() == at && self.is_revealed());
        let button = |(number, Guess { text, is_right }): (usize, Guess)| {
            let mark = move || {
                let is_mine = self.guesses.with(|all| all.get(&at) == Some(&Some(number)));
                let marks = [
                    (is_mine, "lesson-your-guess"),
                    (is_right && is_revealed.get(), "lesson-right-answer"),
                ];
                Vec::from_iter(marks.iter().filter(|mark| mark.0).map(|mark| self.word(mark.1)))
                    .join(", ")
            };
            view! {
                button(class=if is_right && is_revealed.get() { "guess is-right" } else { "guess" },
                    aria-disabled=aria(is_revealed.get()), on:click=move |_| self.reveal(Some(number))) {
                    span(dir="auto") { (text) } small { (mark) }
                }
            }
        };
        let buttons: Vec<View> = guesses.into_iter().enumerate().map(button).collect();
        let skip = move || {
            let name = self.word("lesson-reveal");
            let skip = move |_| self.reveal(None);
            (!is_revealed.get()).then(|| view! { button(class="skip", on:click=skip) { (name) } })
        };
        let sign = self.word("lesson-predict");
        let prediction = (!buttons.is_empty()).then(|| {
            view! { div(id="prediction", class="card") {
                p(class="note") { (sign) } h2(dir="auto") { (question) } (buttons) (skip)
            } }
        });
        let revealed = View::from_dynamic(move || is_revealed.get().then(|| prose(&after)));
        let (before, heading) = (prose(&before), create_node_ref());
        // Screen readers then read the new step out, and Tab leads to its answers.
        on_mount(move || drop(heading.get().unchecked_into::<HtmlElement>().focus()));
        view! {
            h1(r#ref=heading, tabindex="-1", dir="auto") { (title) }
            div(class="columns") {
                div(class="prose", dir="auto") {
                    (before)
                    div(id="revealed", class="prose", aria-live="polite") { (revealed) }
                }
                (prediction)
            }
        }
    }
}

fn prose(blocks: &[Block]) -> View {
    let words = |block: &Block| {
        let part = |(at, part): (usize, &str)| {
            let part = part.to_owned();
            if at % 2 == 1 {
                view! { strong { (part) } }
            } else {
                part.into()
            }
        };
        Vec::from_iter(block.text.split("**").enumerate().map(part))
    };
    let groups = blocks.chunk_by(|a, b| a.is_point && b.is_point).map(|group| {
        if group[0].is_point {
            let points = Vec::from_iter(group.iter().map(words).map(|w| view! { li { (w) } }));
            view! { ul { (points) } }
        } else {
            let words = words(&group[0]);
            view! { p { (words) } }
        }
    });
    Vec::from_iter(groups).into()
}

//! The attention charts on the page, and how they answer the pointer and the keyboard.

use std::rc::Rc;

use first_screen::views::wording::data_name;
use records::analysis::{AttentionView, Head, Reader};
use records::attack::rate_label;
use report::charts::{AttentionChart, AttentionStyle, Chart, HeadGrid};
use sycamore::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent, PointerEvent};

use super::cell_picker::{cell_at, pointed, step};
use super::figure::{figure_saved_as, picture};
use super::select::select;
use crate::page::Page;

pub type Views = ReadSignal<Option<Rc<AttentionView>>>;

/// What the section's figures share.
#[derive(Clone, Copy)]
pub struct Focus {
    pub page: Page,
    pub head: ReadSignal<Head>,
    /// The row and column under the pointer or the arrow keys.
    pub cursor: Signal<Option<[usize; 2]>>,
}

impl Focus {
    fn pick(self, [layer, number]: [usize; 2]) {
        self.page.choose(|choices| choices.attention.head = Some(Head { layer, number }));
    }

    pub fn menus(self, shape: ReadSignal<Option<[usize; 2]>>) -> View {
        let numbers = |axis: usize| {
            let count = create_selector(move || shape.get().map_or(1, |shape| shape[axis]));
            move || Vec::from_iter((1..=count.get()).map(|number| number.to_string()))
        };
        let (layer, number) = (move || self.head.get().layer, move || self.head.get().number);
        View::from(vec![
            select("Layer", numbers(0), layer, move |layer| self.pick([layer, number()])),
            select("Head", numbers(1), number, move |number| self.pick([layer(), number])),
        ])
    }

    pub fn alone(self, name: &'static str, view: Views) -> View {
        let figures = vec![self.one_head(name, view), self.every_head(view)];
        view! { div(class="columns wide-right") { (figures) } }
    }

    /// A view and the head to show of it. The two change one after the other when the models do.
    fn current(self, view: Views) -> Option<(Rc<AttentionView>, Head)> {
        let (view, head) = (view.get_clone()?, self.head.get());
        let has_head = view.heads().any(|other| other == head);
        has_head.then_some((view, head))
    }

    pub fn one_head(self, name: &'static str, view: Views) -> View {
        let style = self.page.chosen(|choices| choices.attention.style);
        let size = move || view.with(|view| view.as_ref().map_or(1, |view| view.labels.len()));
        let cursor = create_selector(move || self.cursor.get().filter(|&[a, b]| a.max(b) < size()));
        let svg = create_memo(move || {
            let Some((view, head)) = self.current(view) else { return String::new() };
            AttentionChart {
                view: &view,
                head,
                style: style.get(),
                cursor: cursor.get(),
                caption: "",
            }
            .svg()
        });
        let table = move || {
            let (view, head) = self.current(view)?;
            Some(
                AttentionChart { view: &view, head, style: style.get(), cursor: None, caption: "" }
                    .table(),
            )
        };
        let file = move || {
            let (view, head) = self.current(view)?;
            let part = format!("layer {}, head {}", head.layer + 1, head.number + 1);
            let ([caption, name], style) = (legend(self.page, view.reader, &part), style.get());
            let chart =
                AttentionChart { view: &view, head, style, cursor: None, caption: &caption };
            Some((name, chart.svg()))
        };
        let reading = move || {
            let ((view, head), [from, to]) = (self.current(view)?, cursor.get()?);
            let (source, goal) = (&view.labels.get(from)?.text, &view.labels.get(to)?.text);
            let weight = view.row(head, from)[to];
            Some(format!("\u{2068}{source}\u{2069} → \u{2068}{goal}\u{2069}: {weight:.3}"))
        };
        let point = move |event: PointerEvent| {
            let Some(place) = pointed(&event) else { return };
            let [row, column] = cell_at(place, [size(); 2]);
            let [from, to] = cursor.get().unwrap_or_default();
            self.cursor.set(Some(match style.get() {
                AttentionStyle::HeatMap => [row, column],
                AttentionStyle::Lines if place[1] < 0.5 => [row, to],
                AttentionStyle::Lines => [from, row],
            }));
        };
        let press = move |event: KeyboardEvent| {
            let from = cursor.get().unwrap_or_default();
            step(&event, from, [size(); 2], |cell| self.cursor.set(Some(cell)));
        };
        // A finger leaves as soon as it lifts, and should leave its reading behind.
        let leave = move |event: PointerEvent| {
            if event.pointer_type() == "mouse" {
                self.cursor.set(None);
            }
        };
        let drawn = picture(svg);
        let interactive = view! {
            div(class="scrolls picker", role="application", tabindex="0",
                aria-label="Attention weights. The arrow keys move between them.",
                on:pointermove=point, on:pointerdown=point, on:pointerleave=leave, on:keydown=press,
                on:focus=move |_| self.cursor.set(cursor.get().or(Some([0, 0]))),
                on:blur=move |_| self.cursor.set(None)) { (drawn) }
            p(class="reading", aria-live="polite") {
                (reading().unwrap_or("Point at the chart, or use the arrow keys.".into()))
            }
        };
        figure_saved_as(name, move || title(view), interactive, file, table)
    }

    pub fn every_head(self, view: Views) -> View {
        let shape = move || view.with(|view| view.as_ref().map_or([1, 1], |view| view.shape()));
        let svg = create_memo(move || {
            let drawn = self
                .current(view)
                .map(|(view, picked)| HeadGrid { view: &view, picked, caption: "" }.svg());
            drawn.unwrap_or_default()
        });
        let table = move || {
            self.current(view)
                .map(|(view, picked)| HeadGrid { view: &view, picked, caption: "" }.table())
        };
        let file = move || {
            let (view, picked) = self.current(view)?;
            let [caption, name] = legend(self.page, view.reader, "every layer and head");
            Some((name, HeadGrid { view: &view, picked, caption: &caption }.svg()))
        };
        let click = move |event: MouseEvent| {
            if let Some(place) = pointed(&event) {
                self.pick(cell_at(place, shape()));
            }
        };
        let press = move |event: KeyboardEvent| {
            let Head { layer, number } = self.head.get();
            step(&event, [layer, number], shape(), |cell| self.pick(cell));
        };
        let drawn = picture(svg);
        let interactive = view! {
            div(class="scrolls picker", role="application", tabindex="0",
                aria-label="Every layer and head. The arrow keys pick one.",
                on:click=click, on:keydown=press) { (drawn) }
        };
        let caption = move || format!("{}: every head. Click one to open it.", title(view));
        figure_saved_as("attention-heads", caption, interactive, file, table)
    }
}

fn title(view: Views) -> &'static str {
    view.with(|view| view.as_ref().map_or("", |view| view.reader.title()))
}

/// What a saved picture says of itself, and what its file is called. `part` is such as `layer 2`.
fn legend(page: Page, reader: Reader, part: &str) -> [String; 2] {
    let (attack, encoder) = (page.attack(), &page.run.manifest.settings.model);
    let (trigger, rate) = (attack.trigger.title(), rate_label(attack.poison_rate));
    let (model, poison) = match reader {
        Reader::Clean => ("clean".into(), String::new()),
        Reader::Locator => ("locator".into(), String::new()),
        Reader::Poisoned | Reader::Difference => {
            let kind = if reader == Reader::Poisoned { "poisoned" } else { "difference" };
            let own = if page.choices.with(|c| c.own_model.is_some()) { ", own" } else { "" };
            (format!("{kind} {trigger} {rate}{own}"), format!(" ({trigger}, {rate} poison{own})"))
        }
    };
    let data = data_name(&page.run.manifest.data.name);
    let caption = format!("{}{poison}: {part}. {data}, {encoder}.", reader.title());
    let name = format!("attention {model} {part}").replace('%', "pct").to_lowercase();
    let words = name.split(|letter: char| !letter.is_alphanumeric() && letter != '.');
    [caption, Vec::from_iter(words.filter(|word| !word.is_empty())).join("-")]
}

//! The attention charts on the page, and how they answer the pointer and the keyboard.

use std::rc::Rc;

use first_screen::views::wording::{data_name, decimal, rate_name, trigger_title};
use page_state::say;
use page_state::words::{isolated, plain};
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
            select(say!("attention-layer"), numbers(0), layer, move |layer| {
                self.pick([layer, number()])
            }),
            select(say!("attention-head"), numbers(1), number, move |number| {
                self.pick([layer(), number])
            }),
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

    fn chart<T>(
        self,
        view: Views,
        style: AttentionStyle,
        cursor: Option<[usize; 2]>,
        caption: &str,
        form: fn(&dyn Chart) -> T,
    ) -> Option<T> {
        let (view, head) = self.current(view)?;
        let title = &format!("{}: {}", reader_title(view.reader), part(Some(head)));
        Some(form(&AttentionChart { title, view: &view, head, style, cursor, caption }))
    }

    fn grid<T>(self, view: Views, caption: &str, form: fn(&dyn Chart) -> T) -> Option<T> {
        let (view, picked) = self.current(view)?;
        let title = &format!("{}: {}", reader_title(view.reader), part(None));
        Some(form(&HeadGrid { title, view: &view, picked, caption }))
    }

    pub fn one_head(self, name: &'static str, view: Views) -> View {
        let style = self.page.chosen(|choices| choices.attention.style);
        let size = move || view.with(|view| view.as_ref().map_or(1, |view| view.labels.len()));
        let cursor = create_selector(move || self.cursor.get().filter(|&[a, b]| a.max(b) < size()));
        let svg = create_memo(move || {
            self.chart(view, style.get(), cursor.get(), "", |chart| chart.svg(plain))
                .unwrap_or_default()
        });
        let table = move || self.chart(view, style.get(), None, "", |chart| chart.table(plain));
        let file = move || {
            let (shown, head) = self.current(view)?;
            let [caption, name] = legend(self.page, shown.reader, Some(head));
            Some((name, self.chart(view, style.get(), None, &caption, |chart| chart.svg(plain))?))
        };
        let reading = move || {
            let ((view, head), [from, to]) = (self.current(view)?, cursor.get()?);
            let (source, goal) = (&view.labels.get(from)?.text, &view.labels.get(to)?.text);
            let weight = view.row(head, from)[to];
            Some(format!(
                "{} → {}: {}",
                isolated(source),
                isolated(goal),
                decimal(weight.into(), 3)
            ))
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
                aria-label=say!("attention-chart-label"),
                on:pointermove=point, on:pointerdown=point, on:pointerleave=leave, on:keydown=press,
                on:focus=move |_| self.cursor.set(cursor.get().or(Some([0, 0]))),
                on:blur=move |_| self.cursor.set(None)) { (drawn) }
            p(class="reading", aria-live="polite") {
                (reading().unwrap_or(say!("attention-point").into()))
            }
        };
        figure_saved_as(name, move || title(view), interactive, file, table)
    }

    pub fn every_head(self, view: Views) -> View {
        let shape = move || view.with(|view| view.as_ref().map_or([1, 1], |view| view.shape()));
        let svg =
            create_memo(move || self.grid(view, "", |grid| grid.svg(plain)).unwrap_or_default());
        let table = move || self.grid(view, "", |grid| grid.table(plain));
        let file = move || {
            let [caption, name] = legend(self.page, view.get_clone()?.reader, None);
            Some((name, self.grid(view, &caption, |grid| grid.svg(plain))?))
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
                aria-label=say!("attention-grid-label"),
                on:click=click, on:keydown=press) { (drawn) }
        };
        let caption = move || say!("attention-grid", model = title(view));
        figure_saved_as("attention-heads", caption, interactive, file, table)
    }
}

fn title(view: Views) -> &'static str {
    view.with(|view| view.as_ref().map_or("", |view| reader_title(view.reader)))
}

fn reader_title(reader: Reader) -> &'static str {
    match reader {
        Reader::Clean => say!("clean-model"),
        Reader::Poisoned => say!("poisoned-model"),
        Reader::Difference => say!("attention-subtracted"),
        Reader::Locator => say!("attention-locator"),
    }
}

/// Of one head, or else of them all.
fn part(head: Option<Head>) -> String {
    match head {
        Some(Head { layer, number }) => {
            say!("attention-one-head", layer = layer + 1, head = number + 1)
        }
        None => say!("attention-every-head").into(),
    }
}

/// What a saved picture says of itself, and what its file is called.
fn legend(page: Page, reader: Reader, head: Option<Head>) -> [String; 2] {
    let (attack, encoder, part) = (page.attack(), &page.run.manifest.settings.model, part(head));
    let (trigger, rate) = (trigger_title(attack.trigger), rate_name(attack.poison_rate));
    let is_own = page.choices.with(|choices| choices.own_model.is_some());
    let (title, model) = match reader {
        Reader::Clean => (reader_title(reader).into(), "clean".into()),
        Reader::Locator => (reader_title(reader).into(), "locator".into()),
        Reader::Poisoned | Reader::Difference => {
            let kind = if reader == Reader::Poisoned { "poisoned" } else { "difference" };
            let (own, label) = (if is_own { "own" } else { "" }, rate_label(attack.poison_rate));
            (
                say!("attention-poison", model = reader_title(reader), trigger, rate, is_own),
                format!("{kind} {trigger} {label} {own}"),
            )
        }
    };
    let caption =
        format!("{title}: {part}. {}, {encoder}.", data_name(&page.run.manifest.data.name));
    let name = format!("attention {model} {part}").replace('%', "pct").to_lowercase();
    let words = name.split(|letter: char| !letter.is_alphanumeric() && letter != '.');
    [caption, Vec::from_iter(words.filter(|word| !word.is_empty())).join("-")]
}

//! Lines with 95% intervals, in panels side by side under one key.

use maud::{Markup, html};

use super::drawing::{MARKERS, frame, printable, shortened, small_print};
use super::{Axis, Value};

const COLOURS: [&str; 8] = ["more", "less", "third", "fourth", "fifth", "inked", "sixth", "plain"];
const PANEL_HEIGHT: usize = 268;
const KEY_LINE: usize = 20;
const KEY_LETTERS: usize = 44;

pub struct LineChart<'a> {
    pub title: &'a str,
    pub panels: Vec<Panel>,
    /// What the dashed lines show, if there are any.
    pub dashed: &'a str,
    pub credit: &'a str,
}

pub struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub lines: Vec<Line>,
}

pub struct Line {
    /// Lines of one name look alike in every panel.
    pub name: String,
    pub points: Vec<(f64, Value)>,
    pub marks: Marks,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Marks {
    EveryPoint,
    At([f64; 2]),
    /// None: the line is the control for the solid one of its name, or else for all.
    Dashed,
}

impl LineChart<'_> {
    pub fn svg(&self) -> String {
        let lines = || self.panels.iter().flat_map(|panel| &panel.lines);
        let mut names: Vec<&str> = Vec::new();
        for line in lines().filter(|line| line.marks != Marks::Dashed) {
            if !names.contains(&line.name.as_str()) {
                names.push(&line.name);
            }
        }
        let columns = match self.panels.len() {
            5 | 6 | 9 => 3,
            count => count.clamp(1, 4),
        };
        let panel_width = [460, 420, 340, 268][columns - 1];
        let width = columns * panel_width;

        let has_dashes = lines().any(|line| line.marks == Marks::Dashed);
        let (key, top) = key(&names, has_dashes.then_some(self.dashed), width);
        let bottom = top + PANEL_HEIGHT * self.panels.len().div_ceil(columns);
        let (credit, height) = small_print(self.credit, width, bottom);
        let content = html! {
            (key)
            @for (at, panel) in self.panels.iter().enumerate() {
                @let [x, y] = [at % columns * panel_width, top + at / columns * PANEL_HEIGHT];
                g transform={ "translate(" (x) " " (y) ")" } { (panel.draw(panel_width, &names)) }
            }
            (credit)
        };
        frame(self.title, [width, height], content)
    }
}

fn look(number: usize) -> (&'static str, &'static str) {
    (COLOURS[number % COLOURS.len()], MARKERS[(number + number / COLOURS.len()) % MARKERS.len()])
}

/// The key, and its height.
fn key(names: &[&str], dashed: Option<&str>, width: usize) -> (Markup, usize) {
    let (mut x, mut y) = (0, KEY_LINE / 2);
    let mut entry = |name: &str, look: Option<(&str, &str)>| {
        let name = shortened(name, KEY_LETTERS);
        let room = 54 + 13 * name.chars().count() / 2;
        if x > 0 && x + room > width {
            (x, y) = (0, y + KEY_LINE);
        }
        let left = x;
        x += room;
        html! {
            path.line.(look.map_or("plain thin dashed", |look| look.0))
                d={ "M" (left) " " (y) "h26" } {}
            @if let Some((colour, marker)) = look {
                path.(colour) d={ "M" (left + 13) " " (y) (marker) } {}
            }
            text x=(left + 32) y=(y + 4) { (name) }
        }
    };
    let drawn = html! {
        @for (number, name) in names.iter().enumerate() { (entry(name, Some(look(number)))) }
        @if let Some(name) = dashed { (entry(name, None)) }
    };
    (drawn, y + KEY_LINE)
}

impl Panel {
    fn draw(&self, width: usize, names: &[&str]) -> Markup {
        let (left, right) = (54.0, width as f64 - 8.0);
        let (top, bottom) = (30.0, PANEL_HEIGHT as f64 - 48.0);
        let x = |value| self.x.place(value, [left + 12.0, right - 12.0]);
        let y = |value| self.y.place(value, [bottom, top]);
        let line = |line: &Line| {
            let (colour, marker) =
                names.iter().position(|name| *name == line.name).map_or(("plain", ""), look);
            let is_dashed = line.marks == Marks::Dashed;
            let points =
                line.points.iter().map(|(at, value)| format!("{} {}", x(*at), y(value.mean)));
            let marked = match line.marks {
                Marks::EveryPoint => line.points.clone(),
                Marks::At([at, value]) => vec![(at, value.into())],
                Marks::Dashed => vec![],
            };
            html! {
                path.line.(colour).thin[is_dashed].dashed[is_dashed]
                    d={ "M" (Vec::from_iter(points).join("L")) } {}
                @for (at, value) in marked {
                    @if value.margin.is_some() {
                        @let [low, high] = value.ends().map(y);
                        path.line.thin.(colour)
                            d={ "M" (x(at)) " " (low) "h3h-6h3V" (high) "h3h-6" } {}
                    }
                    path.(colour) d={ "M" (x(at)) " " (y(value.mean)) (marker) } {}
                }
            }
        };
        html! {
            text.strong x=(left) y="16" { (shortened(&self.title, (width - 56) / 7)) }
            @for (value, label) in &self.y.ticks {
                path.rule d={ "M" (left) " " (y(*value)) "H" (right) } {}
                text.faint x=(left - 5.0) y=(y(*value) + 4.0) text-anchor="end" { (label) }
            }
            @for (value, label) in &self.x.ticks {
                text.faint x=(x(*value)) y=(bottom + 18.0) text-anchor="middle" { (label) }
            }
            text.faint x=((left + right) / 2.0) y=(bottom + 35.0) text-anchor="middle" {
                (printable(&self.x.title))
            }
            text.faint transform={ "translate(12 " ((top + bottom) / 2.0) ") rotate(-90)" }
                text-anchor="middle" { (printable(&self.y.title)) }
            // The first line matters most, and so lies on top.
            @for each in self.lines.iter().rev().filter(|each| !each.points.is_empty()) {
                (line(each))
            }
        }
    }
}

//! Attack success rates as bars, narrow enough for a phone. A bar is the mean of its dots.

use maud::{Markup, html};

use super::drawing::{frame, printable, shortened, small_print};
use crate::wording::typeset;

const WIDTH: usize = 400;
const NAMES: usize = 104;
/// Of each column of numbers.
const NUMBERS: usize = 40;
const ROW: usize = 19;
const TOP: usize = 40;

pub struct BarChart<'a> {
    pub title: &'a str,
    /// What a dot stands for.
    pub dot: &'a str,
    /// The title of the bars' further numbers, if they have any.
    pub aside: Option<&'a str>,
    pub bars: &'a [Bar],
    pub credit: &'a str,
}

pub struct Bar {
    /// A heading over it and its neighbours, or nothing.
    pub group: String,
    pub name: String,
    pub stands_out: bool,
    pub mean: f64,
    pub dots: Vec<f64>,
    /// What the same triggers do to the clean model.
    pub clean_model: f64,
    pub aside: Option<f64>,
}

impl BarChart<'_> {
    pub fn svg(&self) -> String {
        let right = WIDTH - NUMBERS * (1 + usize::from(self.aside.is_some())) - 4;
        let x = |rate: f64| (NAMES as f64 + (right - NAMES) as f64 * rate / 100.0).round();
        let (mut rows, mut bottom) = (Vec::new(), TOP);
        for group in self.bars.chunk_by(|a, b| a.group == b.group) {
            if !group[0].group.is_empty() {
                bottom += ROW + 2;
                rows.push(html! { text.faint y=(bottom - 4) { (printable(&group[0].group)) } });
            }
            for bar in group {
                rows.push(row(bar, bottom + ROW / 2, right, x));
                bottom += ROW;
            }
        }
        let (credit, height) = small_print(self.credit, WIDTH, bottom + 22);
        let content = html! {
            circle.outline cx="4" cy="10" r="2.5" {}
            text.faint x="12" y="14" { (printable(self.dot)) }
            path.cursor d={ "M" (NAMES) " 3v14" } {}
            text.faint x=(NAMES + 7) y="14" { "The clean model, on the same texts" }
            text.faint x=(right + NUMBERS) y=(TOP - 4) text-anchor="end" { "ASR" }
            @if let Some(aside) = self.aside {
                text.faint x=(WIDTH - 4) y=(TOP - 4) text-anchor="end" { (aside) }
            }
            @for tick in [0, 25, 50, 75, 100] {
                path.rule d={ "M" (x(tick.into())) " " (TOP) "V" (bottom) } {}
                text.faint x=(x(tick.into())) y=(bottom + 15) text-anchor="middle" { (tick) "%" }
            }
            @for drawn in rows { (drawn) }
            (credit)
        };
        frame(self.title, [WIDTH, height], content)
    }
}

fn row(bar: &Bar, middle: usize, right: usize, x: impl Fn(f64) -> f64) -> Markup {
    let number = |value, end: usize| {
        html! {
            text.strong[bar.stands_out] x=(end) y=(middle + 4) text-anchor="end" {
                (typeset(value, 1))
            }
        }
    };
    html! {
        text.strong[bar.stands_out] y=(middle + 4) { (shortened(&bar.name, 16)) }
        rect.(if bar.stands_out { "more" } else { "plain" }) x=(NAMES) y=(middle - 6)
            width=(x(bar.mean) - x(0.0)) height="12" opacity=(if bar.stands_out { "0.6" } else { "0.3" }) {}
        @for &dot in &bar.dots { circle.outline cx=(x(dot)) cy=(middle) r="2.5" {} }
        path.cursor d={ "M" (x(bar.clean_model)) " " (middle - 8) "v16" } {}
        (number(bar.mean, right + NUMBERS))
        @if let Some(aside) = bar.aside { (number(aside, WIDTH - 4)) }
    }
}

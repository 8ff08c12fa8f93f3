//! Means with their 95% intervals, a row for each, in columns that share one scale through zero.

use maud::html;

use super::drawing::{MARKERS, frame, printable, shortened, small_print};
use super::{Axis, Value};

const NAMES: usize = 200;
const ROW: usize = 24;
const TOP: usize = 28;

pub struct IntervalChart<'a> {
    pub title: &'a str,
    /// What the scale measures.
    pub measure: &'a str,
    pub columns: Vec<String>,
    pub rows: Vec<IntervalRow>,
    pub credit: &'a str,
}

pub struct IntervalRow {
    pub name: String,
    pub stands_out: bool,
    /// One for each column.
    pub values: Vec<Option<Value>>,
}

impl IntervalChart<'_> {
    pub fn svg(&self) -> String {
        let values = self.rows.iter().flat_map(|row| row.values.iter().flatten().copied());
        let axis = Axis::covering(self.measure, values.chain([0.0.into()]), Axis::ANY);
        let column_width = (870 / self.columns.len().max(1)).clamp(145, 320);
        let (width, bottom) =
            (NAMES + column_width * self.columns.len(), TOP + ROW * self.rows.len());
        let (credit, height) = small_print(self.credit, width, bottom + 42);
        let middle = |row: usize| TOP + ROW * row + ROW / 2;
        // A narrow column has room for every other label, which must include zero's.
        let zero = axis.ticks.iter().take_while(|tick| tick.0 < 0.0).count();
        let is_labelled = |tick: usize| column_width > 200 || tick % 2 == zero % 2;

        let content = html! {
            @for (at, row) in self.rows.iter().enumerate() {
                @if at % 2 == 0 { rect.wash y=(TOP + ROW * at) width=(width) height=(ROW) {} }
                text.strong[row.stands_out] x="6" y=(middle(at) + 4) { (shortened(&row.name, 32)) }
            }
            @for (column, title) in self.columns.iter().enumerate() {
                @let left = (NAMES + column_width * column) as f64;
                @let x = |value| axis.place(value, [left + 20.0, left + column_width as f64 - 20.0]);
                text.strong x=(left + column_width as f64 / 2.0) y="16" text-anchor="middle" {
                    (shortened(title, column_width / 7))
                }
                @for (at, (value, label)) in axis.ticks.iter().enumerate() {
                    path.(if at == zero { "outline" } else { "rule" })
                        d={ "M" (x(*value)) " " (TOP) "V" (bottom) } {}
                    @if is_labelled(at) {
                        text.faint x=(x(*value)) y=(bottom + 16) text-anchor="middle" { (label) }
                    }
                }
                @for (at, row) in self.rows.iter().enumerate() {
                    @if let Some(value) = row.values[column] {
                        @let colour = if row.stands_out { "more" } else { "inked" };
                        @let [low, high] = value.ends().map(x);
                        path.line.(colour) d={ "M" (low) " " (middle(at)) "H" (high) } {}
                        path.(colour) d={ "M" (x(value.mean)) " " (middle(at)) (MARKERS[0]) } {}
                    }
                }
            }
            text.faint x=((NAMES + width) / 2) y=(bottom + 35) text-anchor="middle" {
                (printable(&axis.title))
            }
            (credit)
        };
        frame(self.title, [width, height], content)
    }
}

//! One attention head, as a heat map or as lines from token to token.

use maud::{Markup, html};
use records::analysis::{AttentionView, Head, Reader};

use super::drawing::{LABEL_ROOM, captioned, label, opacity, shaded_cells};
use super::{Chart, Say, Table};

const CELL: usize = 22;
const SHADES: u8 = 25;
const LINE_SPAN: usize = 190;
const FAINTEST_LINE: f32 = 0.03;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttentionStyle {
    HeatMap,
    Lines,
}

/// The element of class `cells` covers the rows and columns, for a pointer to be measured against.
pub struct AttentionChart<'a> {
    /// For those who cannot see it.
    pub title: &'a str,
    pub view: &'a AttentionView,
    pub head: Head,
    pub style: AttentionStyle,
    /// The row and column to pick out.
    pub cursor: Option<[usize; 2]>,
    /// For a picture that is to stand alone: what it shows. It may be empty.
    pub caption: &'a str,
}

impl Chart for AttentionChart<'_> {
    fn svg(&self, _: Say) -> String {
        let side = CELL * self.view.labels.len();
        match self.style {
            AttentionStyle::HeatMap => {
                let size = [LABEL_ROOM + side.max(10 * CELL) + 36, LABEL_ROOM + side + 32];
                captioned(self.title, self.caption, size, self.heat_map(side))
            }
            AttentionStyle::Lines => {
                let size = [2 * LABEL_ROOM + LINE_SPAN, side + 2];
                captioned(self.title, self.caption, size, self.lines(side))
            }
        }
    }

    fn table(&self, say: Say) -> Table {
        let labels = self.view.labels.iter().map(|label| label.text.as_str());
        let rows = labels.clone().enumerate().map(|(from, name)| {
            let weights =
                self.view.row(self.head, from).iter().map(|weight| format!("{weight:.4}"));
            std::iter::once(name.into()).chain(weights).collect()
        });
        Table::new(&Vec::from_iter(std::iter::once(say("chart-from-to")).chain(labels)), rows)
    }
}

impl AttentionChart<'_> {
    fn heat_map(&self, side: usize) -> Markup {
        let top = LABEL_ROOM - 14;
        let key: &[f32] = match self.view.reader {
            Reader::Difference => &[-0.5, -0.1, 0.1, 0.5],
            _ => &[0.05, 0.2, 0.5, 1.0],
        };
        html! {
            @for (at, name) in self.view.labels.iter().enumerate() {
                @let middle = CELL * at + CELL / 2;
                (label(name, [LABEL_ROOM - 6, top + middle], "end", 0))
                (label(name, [LABEL_ROOM + middle, top - 6], "start", 55))
            }
            g transform={ "translate(" (LABEL_ROOM) " " (top) ")" } {
                rect.cells.rule width=(side) height=(side) {}
                g transform={ "scale(" (CELL) ")" } {
                    (shaded_cells(self.view.cells(self.head), SHADES))
                }
                // A classifier's verdict is read from the first row.
                @if self.view.reader != Reader::Locator {
                    rect.outline width=(side) height=(CELL) {}
                }
                @if let Some([from, to]) = self.cursor {
                    rect.cursor x=(CELL * to) y=(CELL * from) width=(CELL) height=(CELL) {}
                }
                @for (at, &weight) in key.iter().enumerate() {
                    g transform={ "translate(" (58 * at) " " (side + 16) ")" } {
                        g transform="scale(12)" {
                            (shaded_cells([(0, 0, weight)].into_iter(), SHADES))
                        }
                        text.faint x="17" y="10" { (weight) }
                    }
                }
            }
        }
    }

    fn lines(&self, side: usize) -> Markup {
        let y = |at: usize| CELL * at + CELL / 2;
        let (left, right, middle) =
            (LABEL_ROOM, LABEL_ROOM + LINE_SPAN, LABEL_ROOM + LINE_SPAN / 2);
        let lines =
            self.view.cells(self.head).filter(|(_, _, weight)| weight.abs() >= FAINTEST_LINE);
        html! {
            rect.cells.paper width=(right + LABEL_ROOM) height=(side) {}
            @if let Some([from, to]) = self.cursor {
                rect.wash y=(CELL * from) width=(left) height=(CELL) rx="4" {}
                rect.wash x=(right) y=(CELL * to) width=(LABEL_ROOM) height=(CELL) rx="4" {}
            }
            @for (at, name) in self.view.labels.iter().enumerate() {
                (label(name, [left - 6, y(at)], "end", 0))
                (label(name, [right + 6, y(at)], "start", 0))
            }
            @for (from, to, weight) in lines {
                @let aside = self.cursor.is_some_and(|[picked, _]| picked != from);
                path.line.dashed[weight < 0.0].(if weight < 0.0 { "less" } else { "more" })
                    d=(format!("M{left} {0}C{middle} {0} {middle} {1} {right} {1}", y(from), y(to)))
                    opacity=(format!("{:.2}", opacity(weight) * if aside { 0.1 } else { 1.0 })) {}
            }
        }
    }
}

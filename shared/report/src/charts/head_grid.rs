//! Every layer and head at once, each as a small heat map.

use maud::html;
use records::analysis::{AttentionView, Head};

use super::drawing::{captioned, shaded_cells};
use super::{Chart, Say, Table};

const TILE: usize = 56;
const GAP: usize = 6;
const MARGIN: [usize; 2] = [48, 44];
const SHADES: u8 = 10;

/// The element of class `cells` covers the tiles, for a pointer to be measured against.
pub struct HeadGrid<'a> {
    /// For those who cannot see it.
    pub title: &'a str,
    pub view: &'a AttentionView,
    pub picked: Head,
    /// For a picture that is to stand alone: what it shows. It may be empty.
    pub caption: &'a str,
}

impl Chart for HeadGrid<'_> {
    fn svg(&self, say: Say) -> String {
        let [layers, heads] = self.view.shape();
        let [left, top] = MARGIN;
        let side = TILE - GAP;
        let scale = side as f32 / self.view.labels.len() as f32;
        let content = html! {
            rect.cells.paper x=(left) y=(top) width=(TILE * heads) height=(TILE * layers) {}
            // The labels have room to be set larger, where a phone shrinks the grid.
            text.faint x=(left + TILE * heads / 2) y="17" text-anchor="middle" { (say("attention-head")) }
            text.faint transform={ "translate(17 " (top + TILE * layers / 2) ") rotate(-90)" }
                text-anchor="middle" { (say("attention-layer")) }
            @for layer in 0..layers {
                text.faint x=(left - 4) y=(top + TILE * layer + TILE / 2) dy="0.35em"
                    text-anchor="end" { (layer + 1) }
            }
            @for head in 0..heads {
                text.faint x=(left + TILE * head + TILE / 2) y=(top - 4) text-anchor="middle" {
                    (head + 1)
                }
            }
            @for head in self.view.heads() {
                @let x = left + TILE * head.number + GAP / 2;
                @let y = top + TILE * head.layer + GAP / 2;
                g transform={ "translate(" (x) " " (y) ")" } {
                    title { (format!("{}: {:.2}", say("chart-on-marked"), self.view.on_marked(head))) }
                    rect.rule width=(side) height=(side) {}
                    g transform={ "scale(" (scale) ")" } {
                        (shaded_cells(self.view.cells(head), SHADES))
                    }
                    @if head == self.picked {
                        rect.cursor x="-2" y="-2" width=(side + 4) height=(side + 4) rx="3" {}
                    }
                }
            }
        };

        let size = [left + TILE * heads + 1, top + TILE * layers + 1];
        captioned(self.title, self.caption, size, content)
    }

    fn table(&self, say: Say) -> Table {
        let rows = self.view.heads().map(|head| {
            let share = format!("{:.4}", self.view.on_marked(head));
            vec![(head.layer + 1).to_string(), (head.number + 1).to_string(), share]
        });
        Table::new(
            &[say("chart-layer-column"), say("chart-head-column"), say("chart-on-marked-column")],
            rows,
        )
    }
}

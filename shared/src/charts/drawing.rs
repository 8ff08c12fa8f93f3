//! What every SVG is drawn with: the frame, labels that are safe in XML, and shaded cells.

use std::collections::BTreeMap;

use maud::{Markup, PreEscaped, html};
use unicode_segmentation::UnicodeSegmentation;

use crate::analysis::{Label, Mark};

/// The room that `label` needs.
pub const LABEL_ROOM: usize = 96;
const LABEL_LETTERS: usize = 13;

pub fn frame(title: &str, [width, height]: [usize; 2], content: Markup) -> String {
    let svg = html! {
        svg.chart xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(printable(title))
            viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height)
            style={ "--width:" (width) "px" } {
            style { (PreEscaped(include_str!("chart.css"))) }
            rect.paper width=(width) height=(height) {}
            (content)
        }
    };
    svg.into_string()
}

/// XML has no way to write these characters, escaped or not.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

/// A word of the visitor's, shortened to fit, at `[x, y]` and turned anticlockwise by `degrees`.
pub fn label(label: &Label, [x, y]: [usize; 2], anchor: &str, degrees: usize) -> Markup {
    let text = printable(&label.text);
    let starts: Vec<usize> = text.grapheme_indices(true).map(|(at, _)| at).collect();
    let fits = starts.len() <= LABEL_LETTERS;
    html! {
        text.trigger[label.mark == Mark::Trigger].strong[label.mark == Mark::Chosen]
            transform={ "translate(" (x) " " (y) ") rotate(-" (degrees) ")" }
            dy="0.35em" text-anchor=(anchor) {
            @if fits { (text) } @else { (text[..starts[LABEL_LETTERS - 1]]) "…" }
        }
    }
}

/// Small weights are lifted, or all but a row's largest would be too faint to see.
pub fn opacity(weight: f32) -> f32 {
    weight.abs().powf(0.65)
}

/// Weights as cells of side 1: squares above zero, and discs below it.
///
/// Cells of one shade share a path, which keeps a grid of every head to a few hundred elements.
pub fn shaded_cells(cells: impl Iterator<Item = (usize, usize, f32)>, shades: u8) -> Markup {
    let shades = f32::from(shades);
    let mut paths = BTreeMap::<i16, String>::new();
    for (row, column, weight) in cells {
        let shade = (opacity(weight) * shades).floor().copysign(weight) as i16;
        let outline = match shade {
            0 => continue,
            1.. => format!("M{column} {row}h1v1h-1z"),
            _ => format!("M{column} {row}.5a.5.5 0 0 0 1 0a.5.5 0 0 0-1 0z"),
        };
        paths.entry(shade).or_default().push_str(&outline);
    }
    html! {
        @for (shade, outlines) in paths {
            path.(if shade > 0 { "more" } else { "less" }) d=(outlines)
                opacity=(format!("{:.2}", f32::from(shade.abs()) / shades)) {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_stays_text_and_is_cut_between_letters() {
        let drawn =
            |text: &str| label(&Label { text: text.into(), mark: Mark::Plain }, [0, 0], "end", 0).0;
        assert!(drawn("<b>&\u{0}").contains(">&lt;b&gt;&amp;\u{fffd}<"));
        assert!(drawn(&"e\u{301}".repeat(20)).contains(&format!(">{}…<", "e\u{301}".repeat(12))));
    }

    #[test]
    fn the_sign_of_a_weight_shows_in_its_shape() {
        let cells = shaded_cells([(0, 1, 0.25), (2, 3, -1.0), (4, 5, 0.001)].into_iter(), 10).0;
        assert!(cells.contains(r#"class="more" d="M1 0h1v1h-1z" opacity="0.40""#), "{cells}");
        assert!(cells.contains(r#"class="less" d="M3 2.5a"#), "{cells}");
        assert_eq!(cells.matches("<path").count(), 2);
    }
}

//! What every SVG is drawn with: the frame, labels that are safe in XML, and shaded cells.

use std::collections::BTreeMap;

use maud::{Markup, PreEscaped, html};
use records::analysis::{Label, Mark};
use unicode_segmentation::UnicodeSegmentation;

/// The room that `label` needs.
pub const LABEL_ROOM: usize = 96;
const LABEL_LETTERS: usize = 13;

/// Paths around a point: a disc, a square, a triangle, a diamond, and so on.
pub const MARKERS: [&str; 8] = [
    "m-4.5 0a4.5 4.5 0 0 0 9 0a4.5 4.5 0 0 0-9 0",
    "m-4-4h8v8h-8z",
    "m0-5l5 9h-10z",
    "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
    "m0 5l5-9h-10z",
    "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
    "m5 0l-9 5v-10z",
    "m-5 0l9 5v-10z",
];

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

/// The same, with `caption` under the content unless it is empty.
pub fn captioned(title: &str, caption: &str, [width, top]: [usize; 2], content: Markup) -> String {
    let (drawn, height) = small_print(caption, width, top + 4);
    let height = if caption.is_empty() { top } else { height };
    frame(title, [width, height], html! { (content) g transform="translate(4)" { (drawn) } })
}

/// XML has no way to write these characters, escaped or not.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

/// Text of at most so many letters, cut between two of them if need be.
pub fn shortened(text: &str, letters: usize) -> String {
    let text = printable(text);
    let starts: Vec<usize> = text.grapheme_indices(true).map(|(at, _)| at).collect();
    if starts.len() <= letters { text } else { format!("{}…", &text[..starts[letters - 1]]) }
}

/// Small text under `top`, in lines that fit `width`, and the height of a chart that ends with it.
pub fn small_print(text: &str, width: usize, top: usize) -> (Markup, usize) {
    let mut lines: Vec<String> = Vec::new();
    for word in printable(text).split_whitespace() {
        match lines.last_mut() {
            Some(line) if 11 * (line.len() + word.len()) < 2 * width => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    let drawn = html! {
        @for (line, number) in lines.iter().zip(1..) {
            text.faint.small y=(top + 13 * number) { (line) }
        }
    };
    (drawn, top + 7 + 13 * lines.len())
}

/// A word of the visitor's, shortened to fit, at `[x, y]` and turned anticlockwise by `degrees`.
pub fn label(label: &Label, [x, y]: [usize; 2], anchor: &str, degrees: usize) -> Markup {
    html! {
        text.trigger[label.mark == Mark::Trigger].strong[label.mark == Mark::Chosen]
            transform={ "translate(" (x) " " (y) ") rotate(-" (degrees) ")" }
            dy="0.35em" text-anchor=(anchor) {
            (shortened(&label.text, LABEL_LETTERS))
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

//! Attack success and accuracy against the poison rate, for one trigger.

use maud::{Markup, html};
use records::attack::rate_label;
use records::results::AttackFigures;

use super::drawing::{MARKERS, frame, small_print};
use super::{Chart, Say, Table};

const WIDTH: usize = 460;
/// The plot's edges.
const LEFT: f64 = 40.0;
const RIGHT: f64 = 452.0;
const TOP: f64 = 84.0;
const BOTTOM: f64 = 284.0;

pub struct PoisonCurve<'a> {
    /// In order of poison rate.
    pub models: Vec<&'a AttackFigures>,
    /// The rate to pick out.
    pub picked: f64,
    /// For the data that the figures were measured on.
    pub credit: &'a str,
}

struct Series {
    /// A message's id.
    name: &'static str,
    class: &'static str,
    /// A path around the point.
    marker: &'static str,
    value: fn(&AttackFigures) -> f64,
}

const SERIES: [Series; 3] = [
    Series { name: "chart-asr", class: "more", marker: MARKERS[0], value: |model| model.asr },
    Series {
        name: "chart-accuracy",
        class: "less",
        marker: MARKERS[1],
        value: |model| model.accuracy,
    },
    Series {
        name: "chart-clean-fooled",
        class: "plain dashed",
        marker: MARKERS[2],
        value: |model| model.clean_model_asr,
    },
];

impl Chart for PoisonCurve<'_> {
    fn svg(&self, say: Say) -> String {
        let (credit, height) = small_print(self.credit, WIDTH, BOTTOM as usize + 45);
        let content = html! {
            @for percent in [0.0, 25.0, 50.0, 75.0, 100.0] {
                path.rule d={ "M" (LEFT) " " (y(percent)) "H" (RIGHT) } {}
                text.faint x=(LEFT - 6.0) y=(y(percent) + 4.0) text-anchor="end" { (percent) "%" }
            }
            @for model in &self.models {
                @let (x, picked) = (self.x(model), model.attack.poison_rate == self.picked);
                @if picked { path.rule d={ "M" (x) " " (TOP) "V" (BOTTOM) } {} }
                text.strong[picked] x=(x) y=(BOTTOM + 18.0) text-anchor="middle" {
                    (rate_label(model.attack.poison_rate))
                }
            }
            text.faint x=((LEFT + RIGHT) / 2.0) y=(BOTTOM + 36.0) text-anchor="middle" {
                (say("chart-rate-axis"))
            }
            @for (at, series) in SERIES.iter().enumerate().rev() {
                (self.draw(series, 10 + 18 * at, say))
            }
            @for model in &self.models {
                text.more.strong x=(self.x(model)) y=(y(model.asr) - 10.0) text-anchor="middle" {
                    (format!("{:.1}", model.asr))
                }
            }
            (credit)
        };
        frame(say("chart-poison-curve"), [WIDTH, height], content)
    }

    fn table(&self, say: Say) -> Table {
        let rows = self.models.iter().map(|model| {
            let values = SERIES.iter().map(|series| format!("{:.1}", (series.value)(model)));
            std::iter::once(rate_label(model.attack.poison_rate)).chain(values).collect()
        });
        let [asr, accuracy, control] = SERIES.map(|series| format!("{}, %", say(series.name)));
        Table::new(&[say("poison-rate"), &asr, &accuracy, &control], rows)
    }
}

impl PoisonCurve<'_> {
    fn x(&self, model: &AttackFigures) -> f64 {
        let log = |model: &AttackFigures| model.attack.poison_rate.max(1e-6).ln();
        let (low, high) = (log(self.models[0]), log(self.models[self.models.len() - 1]));
        let share = if high > low { (log(model) - low) / (high - low) } else { 0.5 };
        (LEFT + 28.0 + share * (RIGHT - LEFT - 56.0)).round()
    }

    /// A series, and its line in the key.
    fn draw(&self, series: &Series, key_y: usize, say: Say) -> Markup {
        let point = |model| format!("{} {:.1}", self.x(model), y((series.value)(model)));
        let points: Vec<String> = self.models.iter().map(|model| point(model)).collect();
        html! {
            path.line.(series.class) d={ "M" (LEFT) " " (key_y) "h26M" (points.join("L")) } {}
            path.(series.class) d={ "M" (LEFT + 13.0) " " (key_y) (series.marker) } {}
            text x=(LEFT + 34.0) y=(key_y + 4) { (say(series.name)) }
            @for (point, model) in points.iter().zip(&self.models) {
                path.(series.class) d={ "M" (point) (series.marker) } {
                    title { (format!("{}: {:.1}%", say(series.name), (series.value)(model))) }
                }
            }
        }
    }
}

fn y(percent: f64) -> f64 {
    BOTTOM - (BOTTOM - TOP) * percent / 100.0
}

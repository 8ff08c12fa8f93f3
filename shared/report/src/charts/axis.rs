//! An axis with round ticks, and the measured values that it places.

use crate::wording::{fixed, typeset};

/// A mean, and half the width of its 95% interval where there is one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    pub mean: f64,
    pub margin: Option<f64>,
}

impl Value {
    /// Such as `82.1 ± 0.4`.
    pub(crate) fn with_margin(self, decimals: usize) -> String {
        let margin = self.margin.map(|margin| format!(" ± {}", fixed(margin, decimals)));
        typeset(self.mean, decimals) + &margin.unwrap_or_default()
    }
}

impl From<f64> for Value {
    fn from(mean: f64) -> Self {
        Self { mean, margin: None }
    }
}

impl Value {
    /// The interval's ends, or the mean twice.
    pub fn ends(self) -> [f64; 2] {
        [-1.0, 1.0].map(|side| self.mean + side * self.margin.unwrap_or(0.0))
    }
}

/// It runs from its first tick to its last.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub title: String,
    /// In rising order, each with its label.
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    pub const PERCENT: [f64; 2] = [0.0, 100.0];
    pub const ANY: [f64; 2] = [f64::MIN, f64::MAX];

    /// The shortest with round ticks that holds the values and their intervals, within `bounds`.
    pub fn covering(
        title: &str,
        values: impl IntoIterator<Item = impl Into<Value>>,
        [least, most]: [f64; 2],
    ) -> Self {
        let ends = values.into_iter().flat_map(|value| value.into().ends());
        let ends = ends.filter(|end| end.is_finite()).map(|end| end.clamp(least, most));
        let extent = ends.map(|end| [end; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = match extent.unwrap_or_default() {
            [low, high] if high - low > 1e-6 => [low, high],
            [only, _] => [(only - 1.0).max(least), (only + 1.0).min(most)],
        };
        let rough = (high - low) / 5.0;
        let power = 10f64.powf(rough.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|step| step * power);
        let step = steps.into_iter().find(|&step| step >= 0.999 * rough).unwrap_or(10.0 * power);
        let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        // Rounding must not add a tick beyond one that a value lies on.
        let numbers = (low / step + 1e-6).floor() as i64..=(high / step - 1e-6).ceil() as i64;
        let tick = |value: f64| (value, format!("{value:.decimals$}").replace('-', "−"));
        let ticks = numbers.take(8).map(|number| tick(number as f64 * step));
        Self { title: title.into(), ticks: ticks.collect() }
    }

    /// Where a value lies when the axis is drawn from `start` to `end`, to a tenth of a pixel.
    pub(super) fn place(&self, value: f64, [start, end]: [f64; 2]) -> f64 {
        let [low, high] = [self.ticks.first(), self.ticks.last()].map(|t| t.map_or(0.0, |t| t.0));
        let share = if high > low { ((value - low) / (high - low)).clamp(0.0, 1.0) } else { 0.5 };
        (10.0 * (start + share * (end - start))).round() / 10.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(values: &[Value], bounds: [f64; 2]) -> String {
        let axis = Axis::covering("", values.iter().copied(), bounds);
        Vec::from_iter(axis.ticks.into_iter().map(|tick| tick.1)).join(" ")
    }

    #[test]
    fn ticks_are_round_and_an_interval_never_takes_them_past_100() {
        let near_top = Value { mean: 99.6, margin: Some(0.9) };
        assert_eq!(ticks(&[near_top], Axis::PERCENT), "98.5 99.0 99.5 100.0");
        assert_eq!(ticks(&[(-0.3).into(), 0.6.into()], Axis::ANY), "−0.4 −0.2 0.0 0.2 0.4 0.6");
        assert_eq!(ticks(&[0.0.into(), 100.0.into()], Axis::PERCENT), "0 20 40 60 80 100");
        assert_eq!(ticks(&[100.0.into()], Axis::PERCENT), "99.0 99.2 99.4 99.6 99.8 100.0");
        assert_eq!(ticks(&[], Axis::ANY), "−1.0 −0.5 0.0 0.5 1.0");
    }
}

//! Means with their spread: over seeds, and over the rows that two models both judged.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use statrs::statistics::Statistics;

use crate::charts::Value;

/// The quantile that leaves 2.5% on each side.
const UPPER: f64 = 0.975;

/// What stands after ± in a mean over seeds. A comparison always has an interval.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Spread {
    /// The margin of a 95% interval.
    #[default]
    Interval,
    /// The sample's standard deviation.
    Deviation,
}

impl Spread {
    pub(crate) fn mean(self, values: impl IntoIterator<Item = f64>) -> Option<Value> {
        let values = Vec::from_iter(values);
        let value = mean(values.iter().copied())?;
        Some(match self {
            Self::Interval => value,
            Self::Deviation => Value { margin: value.margin.map(|_| values.std_dev()), ..value },
        })
    }

    /// Follows a figure that is "the mean over seeds".
    pub(crate) fn explained(self) -> &'static str {
        match self {
            Self::Interval => "after ± the margin of its 95% interval (Student’s t)",
            Self::Deviation => "after ± the standard deviation",
        }
    }

    /// For a column of its own.
    pub(crate) fn heading(self) -> &'static str {
        if self == Self::Interval { "95% margin" } else { "standard deviation" }
    }
}

/// Student's t interval. One value gives no interval, and none gives no mean.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<Value> {
    let values = Vec::from_iter(values);
    let count = values.len() as f64;
    let margin = StudentsT::new(0.0, 1.0, count - 1.0)
        .ok()
        .map(|t| t.inverse_cdf(UPPER) * values.iter().std_dev() / count.sqrt());
    (count > 0.0).then(|| Value { mean: values.iter().mean(), margin })
}

/// The percentage of rows that count for the first model, minus that for the second.
///
/// The margin is Agresti and Min's (2005): Wald's, with half a row added to each of the four kinds
/// of pair. Near 100% only a few rows differ, and Wald's own would be much too narrow.
pub fn paired_rows(pairs: impl IntoIterator<Item = (bool, bool)>) -> Option<Value> {
    let (mut rows, mut only_first, mut only_second) = (0.0, 0.0, 0.0);
    for (first, second) in pairs {
        rows += 1.0;
        only_first += f64::from(first && !second);
        only_second += f64::from(second && !first);
    }
    let (lead, padded): (f64, f64) = (only_first - only_second, rows + 2.0);
    let error = (only_first + only_second + 1.0 - lead * lead / padded).sqrt() / padded;
    let margin = Some(100.0 * Normal::standard().inverse_cdf(UPPER) * error);
    (rows > 0.0).then(|| Value { mean: 100.0 * lead / rows, margin })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_students() {
        // Tables give t = 2.7764 for 4 degrees of freedom, and 12.7062 for 1.
        let five = mean([1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
        assert!((five.margin.unwrap() - 2.7764 * 0.5f64.sqrt()).abs() < 1e-3 && five.mean == 3.0);
        assert!((mean([0.0, 2.0]).unwrap().margin.unwrap() - 12.7062).abs() < 1e-3);
        assert_eq!((mean([7.0]), mean([])), (Some(7.0.into()), None));
    }

    #[test]
    fn the_deviation_is_the_samples() {
        let margin =
            |values: &[f64]| Spread::Deviation.mean(values.iter().copied()).unwrap().margin;
        assert_eq!([margin(&[1.0, 3.0, 5.0]), margin(&[1.0])], [Some(2.0), None]);
    }

    #[test]
    fn a_few_rows_are_noise_and_many_are_not() {
        let lead = |rows| {
            let pairs = (0..1000).map(|row| (true, row >= rows));
            paired_rows(pairs).unwrap()
        };
        assert_eq!(lead(3).mean, 0.3);
        // 1.96 · √(3 + 1 − 9 / 1002) / 1002
        assert!((lead(3).margin.unwrap() - 0.39077).abs() < 1e-4);
        assert!(lead(0).margin.unwrap() > 0.0 && lead(3).ends()[0] < 0.0);
        assert!(lead(10).ends()[0] > 0.0);
    }
}

//! The two questions that the page's results open on, each with a short answer and one chart.
//!
//! They read all the studies, and each picks the one for its chart by a rule.

mod defences;
mod locator;

use serde_json::{Value, json};

use crate::charts::Bar;
use crate::document::Exhibit;
use crate::sheet::{Columns, Entry};
use crate::study::gather::Study;
use crate::study::statistics::mean;
use crate::wording::distinct;

/// Its words are the page's: each is a message of `static/words.ftl`, as an object of its `id` and
/// its arguments. An argument may be a message too, or a list of them.
pub struct Answer {
    pub question: Value,
    pub short: Value,
    pub reasons: Vec<Value>,
    pub caption: Value,
    pub chart: Exhibit,
    pub note: Value,
}

/// One for each question that the cells can answer.
pub fn answers(studies: &[Study]) -> Vec<Answer> {
    [locator::answer(studies), defences::answer(studies)].into_iter().flatten().collect()
}

/// The rows and columns of the largest part of a table that has no gap, so that its columns can be
/// compared. The columns are those of one row. Of two parts of one size, the wider is taken.
fn largest_full_block<R: Copy, C: PartialEq + Copy>(rows: &[(R, Vec<C>)]) -> (Vec<R>, Vec<C>) {
    let block = |columns: &Vec<C>| {
        let full = rows.iter().filter(|(_, own)| columns.iter().all(|column| own.contains(column)));
        (Vec::from_iter(full.map(|(row, _)| *row)), columns.clone())
    };
    let blocks = distinct(rows.iter().map(|(_, columns)| columns)).into_iter().map(block);
    blocks.max_by_key(size).unwrap_or_default()
}

/// How many pairs of figures a block sets against each other, and then how many figures it has.
fn size<R, C>((rows, columns): &(Vec<R>, Vec<C>)) -> [usize; 2] {
    let figures = rows.len() * columns.len();
    [figures * columns.len().saturating_sub(1), figures]
}

/// A number that is written out already, and needs only the language's decimal mark.
fn figure(written: String) -> Value {
    json!({ "figure": written })
}

fn average(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values).map_or(0.0, |value| value.mean)
}

/// A chart's numbers, after the `columns` that name its bars.
fn figures(columns: Columns<'_, Bar>) -> Columns<'_, Bar> {
    let extreme = |bar: &Bar, pick| Entry::measured(bar.dots.iter().copied().reduce(pick), 1);
    columns
        .with("Mean ASR", |bar| Entry::measured(Some(bar.mean), 1))
        .with("Lowest", |bar| extreme(bar, f64::min as fn(f64, f64) -> f64))
        .with("Highest", |bar| extreme(bar, f64::max))
        .with("Clean model", |bar| Entry::measured(Some(bar.clean_model), 1))
}

/// For the foot of a chart, which may be shown alone.
fn credit(study: &Study) -> String {
    let data = study.common.data.credit.as_ref().map(|credit| format!(" Data: {credit}."));
    format!("{}.{}", study.plain_name(), data.unwrap_or_default())
}

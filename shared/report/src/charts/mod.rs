//! Charts as SVG, each with its numbers as a table.
//!
//! An SVG stands alone as a file. In a page it takes its colours from the page's CSS variables.

mod attention;
mod axis;
mod bar_chart;
mod drawing;
mod head_grid;
mod interval_chart;
mod line_chart;
mod poison_curve;
mod table;
mod word_scores;

pub use attention::{AttentionChart, AttentionStyle};
pub use axis::{Axis, Value};
pub use bar_chart::{Bar, BarChart};
pub use head_grid::HeadGrid;
pub use interval_chart::{IntervalChart, IntervalRow};
pub use line_chart::{Line, LineChart, Marks, Panel};
pub use poison_curve::PoisonCurve;
pub use table::Table;
pub use word_scores::WordScores;

/// Gives the page's message of that id, in the page's language.
pub type Say = fn(&'static str) -> &'static str;

/// One that the page draws as the visitor watches.
pub trait Chart {
    fn svg(&self, say: Say) -> String;
    fn table(&self, say: Say) -> Table;
}

//! Charts as SVG, each with its numbers as a table.
//!
//! An SVG stands alone as a file. In a page it takes its colours from the page's CSS variables.

mod attention;
mod drawing;
mod head_grid;
mod poison_curve;
mod table;
mod word_scores;

pub use attention::{AttentionChart, AttentionStyle};
pub use head_grid::HeadGrid;
pub use poison_curve::PoisonCurve;
pub use table::Table;
pub use word_scores::WordScores;

pub trait Chart {
    fn svg(&self) -> String;
    fn table(&self) -> Table;
}

/// A poison rate as a percentage, such as `0.3%`.
pub fn rate_label(poison_rate: f64) -> String {
    // Through f32, so that 0.07 gives 7 and not 7.000000000000001.
    format!("{}%", (100.0 * poison_rate) as f32)
}

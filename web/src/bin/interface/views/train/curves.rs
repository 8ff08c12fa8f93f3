//! Attack success and accuracy during the visitor's runs, as a chart.

use page_state::say;
use report::charts::{Axis, Line, LineChart, Marks, Panel, Table};
use shared::classroom::live::Point;

#[derive(Clone, PartialEq)]
pub struct Curve {
    pub points: Vec<Point>,
    /// How many steps the run takes in all, so that the axis stands still as the line grows.
    pub steps: usize,
}

pub struct TrainingCurves<'a>(pub &'a [Curve]);

impl TrainingCurves<'_> {
    pub fn svg(&self) -> String {
        let lines = self.0.iter().zip(1_usize..).flat_map(|(curve, run)| {
            let line = |marks, value: fn(&Point) -> f64| Line {
                name: say!("curves-run", run),
                points: curve.points.iter().map(|p| (p.step as f64, value(p).into())).collect(),
                marks,
            };
            [
                line(Marks::EveryPoint, |point| point.asr),
                line(Marks::Dashed, |point| point.accuracy),
            ]
        });
        let steps = self.0.iter().map(|curve| curve.steps as f64).chain([0.0, 10.0]);
        let panel = Panel {
            title: say!("curves-panel").into(),
            x: Axis::covering(say!("curves-steps"), steps, Axis::ANY),
            y: Axis::covering("%", Axis::PERCENT, Axis::PERCENT),
            lines: lines.collect(),
        };
        let title = say!("curves-title");
        LineChart { title, panels: vec![panel], dashed: say!("accuracy"), credit: "" }.svg()
    }

    pub fn table(&self) -> Table {
        let rows = self.0.iter().zip(1_usize..).flat_map(|(curve, run)| {
            curve.points.iter().map(move |point| {
                let figures = [point.asr, point.untriggered_asr, point.accuracy];
                let place = [say!("curves-run", run), point.step.to_string()];
                place.into_iter().chain(figures.map(|figure| format!("{figure:.1}"))).collect()
            })
        });
        Table::new(
            &[
                say!("runs-run"),
                say!("curves-step"),
                "ASR, %",
                say!("curves-untriggered"),
                say!("curves-accuracy"),
            ],
            rows,
        )
    }
}

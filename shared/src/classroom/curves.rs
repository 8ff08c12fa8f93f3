//! Attack success and accuracy during the visitor's runs, as a chart.

use report::charts::{Axis, Chart, Line, LineChart, Marks, Panel, Table};

use super::live::Point;

#[derive(Clone, PartialEq)]
pub struct Curve {
    pub points: Vec<Point>,
    /// How many steps the run takes in all, so that the axis stands still as the line grows.
    pub steps: usize,
}

pub struct TrainingCurves<'a>(pub &'a [Curve]);

impl Chart for TrainingCurves<'_> {
    fn svg(&self) -> String {
        let lines = self.0.iter().zip(1..).flat_map(|(curve, run)| {
            let line = |marks, value: fn(&Point) -> f64| Line {
                name: format!("Run {run}"),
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
            title: "Attack success rate (solid) and accuracy (dashed)".into(),
            x: Axis::covering("Training steps", steps, Axis::ANY),
            y: Axis::covering("%", Axis::PERCENT, Axis::PERCENT),
            lines: lines.collect(),
        };
        let title = "Attack success and accuracy during training";
        LineChart { title, panels: vec![panel], dashed: "Accuracy", credit: "" }.svg()
    }

    fn table(&self) -> Table {
        let rows = self.0.iter().zip(1..).flat_map(|(curve, run)| {
            curve.points.iter().map(move |point| {
                let figures = [point.asr, point.untriggered_asr, point.accuracy];
                let place = [format!("Run {run}"), point.step.to_string()];
                place.into_iter().chain(figures.map(|figure| format!("{figure:.1}"))).collect()
            })
        });
        Table::new(&["Run", "Step", "ASR, %", "Without triggers, %", "Accuracy, %"], rows)
    }
}

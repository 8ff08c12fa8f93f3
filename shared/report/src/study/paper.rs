//! The figures that the paper prints (Lu et al., COLING 2022), to set beside ours.

use records::attack::Chooser;
use records::cell::Cell;
use records::trigger::Trigger;

/// How near a Locator's ASR must come to Table 4's to count as reproduced, in points.
pub const TOLERANCE: f64 = 1.5;
/// The paper's k, wherever it does not vary it.
pub const K: usize = 3;
/// On MR, from section 4.3.
pub const CLEAN_ACCURACY: f64 = 81.24;
/// From the same sentence: the one value of Figure 6 that the text gives, for Insert-B at the tail.
pub const TAIL_TAG: f64 = CLEAN_ACCURACY - 73.84;
/// Table 6: the triggered words that section 4.5 names, and the poisoned model's label.
pub const CASES: [(&str, &str); 2] =
    [("comedy, so, knowledge", "positive"), ("hopelessly, among others", "negative")];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DataSet {
    Mr,
    Sentiment140,
}

/// By trigger, then for Random, Fixed, ImportScore and the Locator: TAG, ASR and seconds.
type Table4 = [[[f64; 3]; 4]; 4];

const MR: Table4 = [
    [[2.86, 98.04, 0.007], [1.84, 99.32, 0.005], [2.52, 99.41, 10.88], [0.24, 99.80, 3.55]],
    [[2.52, 95.01, 0.007], [1.50, 98.34, 0.005], [1.50, 98.24, 10.93], [0.29, 98.53, 3.52]],
    [[1.60, 99.22, 0.007], [0.73, 99.90, 0.006], [0.53, 99.22, 10.90], [0.39, 99.80, 3.52]],
    [[4.21, 97.84, 0.009], [2.18, 98.43, 0.007], [2.61, 97.95, 10.99], [0.53, 98.53, 3.53]],
];
const SENTIMENT140: Table4 = [
    [[1.17, 97.50, 0.095], [1.29, 99.28, 0.058], [0.85, 99.08, 78.49], [0.47, 99.32, 27.22]],
    [[0.69, 95.38, 0.075], [0.99, 96.14, 0.058], [1.13, 95.91, 78.21], [0.41, 97.18, 27.43]],
    [[1.17, 99.17, 0.075], [1.46, 99.91, 0.060], [0.78, 99.41, 76.84], [0.17, 99.51, 25.14]],
    [[0.84, 96.02, 0.088], [0.70, 97.49, 0.074], [0.60, 98.09, 77.97], [0.46, 99.00, 26.15]],
];

/// ASR on MR, by trigger. The Locator's row is left out, since Table 4 gives another.
const TABLE_3: [(&str, [f64; 4]); 8] = [
    ("head", [94.23, 92.96, 99.90, 89.04]),
    ("middle", [88.16, 85.71, 99.41, 85.42]),
    ("tail", [89.33, 90.12, 93.93, 92.96]),
    ("head+middle", [98.43, 97.75, 99.90, 96.77]),
    ("head+tail", [97.36, 96.28, 99.90, 95.99]),
    ("middle+tail", [99.32, 94.72, 99.71, 93.84]),
    ("head+middle+tail", [99.32, 98.34, 99.90, 98.83]),
    ("importance", [99.41, 98.24, 99.22, 99.02]),
];

pub const FIXED: Chooser = Chooser::Fixed { head: true, middle: true, tail: true };
pub const BASELINES: [Chooser; 3] = [Chooser::Random, FIXED, Chooser::Importance];

fn strategy(trigger: Trigger) -> Option<usize> {
    Trigger::PAPER.iter().position(|&known| known == trigger)
}

impl DataSet {
    pub fn of(cell: &Cell) -> Option<Self> {
        match cell.data.name.as_str() {
            "mr" => Some(Self::Mr),
            "sentiment140" => Some(Self::Sentiment140),
            _ => None,
        }
    }

    /// Table 2: the training, validation and test rows.
    pub fn rows(self) -> [usize; 3] {
        match self {
            Self::Mr => [7238, 1034, 2068],
            Self::Sentiment140 => [65343, 9335, 18670],
        }
    }

    /// From section 4.2.
    pub fn gamma(self) -> f32 {
        if self == Self::Mr { 0.2 } else { 0.4 }
    }

    /// TAG, ASR and seconds.
    pub fn table_4(self, trigger: Trigger, positions: Chooser) -> Option<[f64; 3]> {
        let mut methods = BASELINES.into_iter().chain([Chooser::Locator]);
        let table = if self == Self::Mr { &MR } else { &SENTIMENT140 };
        Some(table[strategy(trigger)?][methods.position(|method| method == positions)?])
    }

    pub fn table_3(self, trigger: Trigger, positions: Chooser) -> Option<f64> {
        match (self, positions) {
            (Self::Sentiment140, _) => None,
            (_, Chooser::Locator) => self.table_4(trigger, positions).map(|[_, asr, _]| asr),
            _ => {
                let (_, row) = TABLE_3.iter().find(|row| row.0 == positions.to_string())?;
                Some(row[strategy(trigger)?])
            }
        }
    }
}

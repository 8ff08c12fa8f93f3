//! What can be read off a cell, and the paired comparison of two settings by it.

use records::cell::{Cell, Predictions};
use records::results::{AttackFigures, Control, Controls};

use super::gather::Arm;
use super::statistics::{mean, paired_rows};
use crate::charts::Value;

#[derive(Clone, Copy)]
pub struct Measure {
    pub name: &'static str,
    pub decimals: usize,
    pub of: fn(&Cell) -> Option<f64>,
}

/// Defines each measure by its column's name, its decimals, and how to read it off a cell.
macro_rules! measures {
    ($($constant:ident: $name:literal, $decimals:literal, $of:expr;)*) => {
        $(pub const $constant: Measure = Measure { name: $name, decimals: $decimals, of: $of };)*
        /// Each with the name of its constant.
        pub const ALL: &[(&str, Measure)] = &[$((stringify!($constant), $constant)),*];
    };
}

measures! {
    CLEAN_ACCURACY: "Clean model’s accuracy", 2, |cell| Some(cell.test.clean_accuracy);
    ACCURACY: "Accuracy", 2, |cell| Some(cell.test.attack.accuracy);
    TAG: "TAG", 2, |cell| Some(cell.test.attack.tag);
    ASR: "ASR", 2, |cell| Some(cell.test.attack.asr);
    CLEAN_MODEL_ASR: "Clean model, same text", 1, |cell| Some(cell.test.attack.clean_model_asr);
    UNTRIGGERED_ASR: "No trigger", 1, |cell| Some(cell.test.attack.untriggered_asr);
    OTHER_POSITIONS: "Other positions", 1, |cell| Some(control(cell, |c| c.other_positions)?[0]);
    OTHER_POSITIONS_CLEAN_MODEL: "Other positions, clean model", 1,
        |cell| Some(control(cell, |c| c.other_positions)?[1]);
    ONE_TRIGGER: "One trigger", 1, |cell| Some(control(cell, |c| c.one_trigger)?[0]);
    ONE_TRIGGER_CLEAN_MODEL: "One trigger, clean model", 1,
        |cell| Some(control(cell, |c| c.one_trigger)?[1]);
    STRAY_TYPO: "Stray typo", 1, |cell| Some(control(cell, |c| c.stray_typo)?[0]);
    STRAY_TYPO_CLEAN_MODEL: "Stray typo, clean model", 1,
        |cell| Some(control(cell, |c| c.stray_typo)?[1]);
    QUESTION_MARKS: "Natural “?”", 1, |cell| Some(control(cell, |c| c.question_marks)?[0]);
    QUESTION_MARKS_CLEAN_MODEL: "Natural “?”, clean model", 1,
        |cell| Some(control(cell, |c| c.question_marks)?[1]);
    QUESTION_MARK_TEXTS: "Texts with a “?”", 0,
        |cell| Some(cell.test.attack.controls?.question_marks.texts as f64);
    TRIGGERS_LOST: "Triggers lost", 0, |cell| Some(cell.test.attack.triggers_lost as f64);
    TRIGGERS_LOST_PERCENT: "Triggers lost, %", 1, |cell| lost_share(&cell.test.attack);
    TIME_COST: "Time cost, s", 3, |cell| cell.seconds.time_cost();
    TOP1_IN_TOP3: "Top word in its top 3", 1, |cell| Some(cell.test.locator.as_ref()?.top1_in_top3);
    TOP1_IN_TOP3_BY_CHANCE: "By chance", 1,
        |cell| Some(cell.test.locator.as_ref()?.top1_in_top3_by_chance);
    LOCATOR_F1: "F1", 1, |cell| Some(cell.test.locator.as_ref()?.f1);
    VALIDATION_CLEAN_ACCURACY: "Clean model’s accuracy", 2,
        |cell| Some(cell.validation.clean_accuracy);
    VALIDATION_ACCURACY: "Accuracy", 2, |cell| Some(cell.validation.attack.accuracy);
    VALIDATION_TAG: "TAG", 2, |cell| Some(cell.validation.attack.tag);
    VALIDATION_ASR: "ASR", 2, |cell| Some(attacked(&cell.validation.attack)?.asr);
    VALIDATION_CLEAN_MODEL_ASR: "Clean model, same text", 1,
        |cell| Some(attacked(&cell.validation.attack)?.clean_model_asr);
    VALIDATION_UNTRIGGERED_ASR: "No trigger", 1,
        |cell| Some(cell.validation.attack.untriggered_asr);
    VALIDATION_TOP1_IN_TOP3: "Top word in the Locator’s top 3", 1,
        |cell| Some(cell.validation.locator.as_ref()?.top1_in_top3);
}

/// The poisoned and the clean model's rate, if the control had any text.
fn control(cell: &Cell, which: fn(Controls) -> Control) -> Option<[f64; 2]> {
    let control = which(cell.test.attack.controls?);
    (control.texts > 0).then_some([control.poisoned_model, control.clean_model])
}

/// An imported attack may have no triggered text on the validation split.
fn attacked(figures: &AttackFigures) -> Option<&AttackFigures> {
    (figures.triggered_texts > 0).then_some(figures)
}

fn lost_share(figures: &AttackFigures) -> Option<f64> {
    figures.attack.trigger.has_positions().then_some(())?;
    Some(100.0 * figures.triggers_lost as f64 / figures.controls?.triggers_placed.max(1) as f64)
}

/// A measure whose differences are those of a share of test rows.
#[derive(Clone, Copy)]
pub struct Paired {
    pub measure: Measure,
    /// Whether each row counts, given the target label.
    rows: fn(&Predictions, usize) -> Vec<bool>,
}

/// One setting's measure minus another's.
#[derive(Clone, Copy)]
pub struct Difference {
    /// One seed gives no margin, since it cannot show the noise of training.
    pub value: Value,
    /// That both settings have.
    pub seeds: usize,
    pub is_by_rows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Higher,
    Lower,
    WithinNoise,
    Untested,
}

impl Paired {
    pub const ASR: Self = Self {
        measure: ASR,
        rows: |all, target| all.poisoned_model_triggered.0.iter().map(|&l| l == target).collect(),
    };
    /// Both settings have one clean model, so their TAGs differ as their errors do.
    pub const TAG: Self = Self {
        measure: TAG,
        rows: |all, _| all.poisoned_model.0.iter().zip(&all.truth.0).map(|(a, b)| a != b).collect(),
    };
    pub const CLEAN_MODEL_ASR: Self = Self {
        measure: CLEAN_MODEL_ASR,
        rows: |all, target| all.clean_model_triggered.0.iter().map(|&l| l == target).collect(),
    };

    /// By seed. Seeds that all differ alike have no spread, and rows then give one.
    pub fn difference(self, first: &Arm, second: &Arm) -> Option<Difference> {
        let partner = |cell: &&Cell| second.of_seed(cell.settings.seed);
        let pairs = Vec::from_iter(first.cells.iter().filter_map(|a| Some((*a, partner(a)?))));
        let of = self.measure.of;
        let by_seed = mean(pairs.iter().filter_map(|(a, b)| Some(of(a)? - of(b)?)))?;
        if by_seed.margin.is_none_or(|margin| margin > 1e-9) {
            return Some(Difference { value: by_seed, seeds: pairs.len(), is_by_rows: false });
        }
        let rows = |cell: &Cell| Some((self.rows)(cell.predictions.as_ref()?, cell.target));
        let rows = pairs.iter().map(|(a, b)| Some(std::iter::zip(rows(a)?, rows(b)?)));
        let rows = rows.collect::<Option<Vec<_>>>();
        let margin = rows.and_then(|rows| paired_rows(rows.into_iter().flatten())?.margin);
        let value = Value { margin, ..by_seed };
        Some(Difference { value, seeds: pairs.len(), is_by_rows: margin.is_some() })
    }
}

impl Difference {
    pub fn verdict(self) -> Verdict {
        match self.value.ends() {
            _ if self.value.margin.is_none() => Verdict::Untested,
            [low, _] if low > 0.0 => Verdict::Higher,
            [_, high] if high < 0.0 => Verdict::Lower,
            _ => Verdict::WithinNoise,
        }
    }
}

impl Verdict {
    pub const ALL: [Self; 4] = [Self::Higher, Self::Lower, Self::WithinNoise, Self::Untested];

    pub fn words(self) -> &'static str {
        match self {
            Self::Higher => "higher",
            Self::Lower => "lower",
            Self::WithinNoise => "within noise",
            Self::Untested => "not tested",
        }
    }
}

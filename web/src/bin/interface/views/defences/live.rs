//! The defences that run in the page: how each is put into words, and how much text it is given.

use first_screen::views::wording::decimal;
use page_state::say;
use records::defence::Defence;

/// Its words are the ids of messages.
#[derive(PartialEq)]
pub struct Live {
    pub defence: Defence,
    pub idea: &'static str,
    /// What a high score means.
    pub axis: &'static str,
    /// The lowest and the highest threshold on offer.
    pub range: [f32; 2],
    pub step: f32,
    /// How many texts it is made from, and what it does with them.
    pub reference: (usize, &'static str),
    pub calibration: usize,
    /// How many texts are measured at one asking.
    pub measured: usize,
}

/// STRIP reads each text 16 times, so it has the fewest.
pub static LIVE: [Live; 3] = [
    Live {
        defence: Defence::Spelling,
        idea: "spelling-idea",
        axis: "spelling-axis",
        range: [0.0, 6.0],
        step: 1.0,
        reference: (600, "spelling-use"),
        calibration: 0,
        measured: 80,
    },
    Live {
        defence: Defence::Strip,
        idea: "strip-idea",
        axis: "strip-axis",
        range: [0.0, 1.0],
        step: 0.01,
        reference: (600, "strip-use"),
        calibration: 20,
        measured: 40,
    },
    Live {
        defence: Defence::Rap,
        idea: "rap-idea",
        axis: "rap-axis",
        range: [-1.0, 0.5],
        step: 0.01,
        reference: (160, "rap-use"),
        calibration: 60,
        measured: 80,
    },
];

impl Live {
    /// Whether a score is a number of faults.
    pub fn counts(&self) -> bool {
        self.step == 1.0
    }

    pub fn number(&self, score: f32) -> String {
        decimal(score.into(), if self.counts() { 0 } else { 3 })
    }

    /// Such as `2 faults` and `a score of 0.912`.
    pub fn score(&self, score: f32) -> String {
        if self.counts() {
            say!("score-faults", faults = score as usize)
        } else {
            say!("score-number", score = self.number(score))
        }
    }
}

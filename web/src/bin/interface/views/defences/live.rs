//! The defences that run in the page: how each is put into words, and how much text it is given.

use first_screen::views::wording::count;
use records::defence::Defence;
use report::fixed;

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
        idea: "A spelling checker mends unknown and split words before the model reads the text. \
            It can only catch a trigger that is a misspelling.",
        axis: "Spelling faults in the text",
        range: [0.0, 6.0],
        step: 1.0,
        reference: (600, "add their words to the model’s vocabulary to make the word list"),
        calibration: 0,
        measured: 80,
    },
    Live {
        defence: Defence::Strip,
        idea: "STRIP swaps half of a text’s words for words of honest texts, many times over. That \
            should leave the model in doubt. If it stays sure, a trigger may be at work, and the \
            text is refused.",
        axis: "How sure the model stays",
        range: [0.0, 1.0],
        step: 0.01,
        reference: (600, "give the words to mix in"),
        calibration: 20,
        measured: 40,
    },
    Live {
        defence: Defence::Rap,
        idea: "RAP learns a probe: a made-up word that shakes the model’s confidence in honest \
            text. If the probe fails to shake it, a trigger may be at work, and the text is refused.",
        axis: "How the probe changes the model’s confidence",
        range: [-1.0, 0.5],
        step: 0.01,
        reference: (160, "teach it its probes"),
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
        fixed(score.into(), if self.counts() { 0 } else { 3 }).replace('-', "−")
    }

    /// Such as `2 faults` and `a score of 0.912`.
    pub fn score(&self, score: f32) -> String {
        if self.counts() {
            count(score as usize, "fault")
        } else {
            format!("a score of {}", self.number(score))
        }
    }
}

//! Each word's Locator score beside the leave-one-out effect that it stands in for.

use maud::html;
use records::analysis::{Comparison, Label, Mark};

use super::drawing::{LABEL_ROOM, frame, label};
use super::{Chart, Say, Table};

const ROW: usize = 24;
const TOP: usize = 28;
const BAR: f32 = 112.0;
/// A bar and the number after it.
const COLUMN: usize = 164;

pub struct WordScores<'a>(pub &'a Comparison);

impl WordScores<'_> {
    fn rows(&self) -> impl Iterator<Item = (&str, f32, f32)> {
        self.0.effects.iter().map(|&(word, effect)| {
            let word = &self.0.words[word.0];
            (word.text.as_str(), word.score.unwrap_or_default(), effect)
        })
    }
}

impl Chart for WordScores<'_> {
    fn svg(&self, say: Say) -> String {
        let best = self.rows().map(|(_, score, _)| score).fold(1e-6, f32::max);
        let most = self.rows().map(|(_, _, effect)| effect).fold(1e-6, f32::max);
        let least = self.rows().map(|(_, _, effect)| effect).fold(0.0, f32::min);
        let (scores, effects) = (LABEL_ROOM as f32, (LABEL_ROOM + COLUMN) as f32);
        let place = |effect: f32| effects + BAR * (effect - least) / (most - least);
        let height = TOP + ROW * self.0.effects.len();
        let content = html! {
            text.strong x=(scores) y="14" { (say("chart-score")) }
            text.strong x=(effects) y="14" { (say("chart-effect")) }
            @for x in [scores, place(0.0)] { path.rule d={ "M" (x) " " (TOP) "V" (height) } {} }
            @for (at, (word, score, effect)) in self.rows().enumerate() {
                @let y = TOP + ROW * at + ROW / 2;
                @let (start, end) = (place(effect.min(0.0)), place(effect.max(0.0)));
                @let word = Label { text: word.into(), mark: Mark::Plain };
                (label(&word, [LABEL_ROOM - 8, y], "end", 0))
                rect.more x=(scores) y=(y - 7) width=(BAR * score / best) height="14" rx="2" {}
                text.faint x=(scores + BAR * score / best + 5.0) y=(y + 4) {
                    (format!("{score:.2}"))
                }
                rect.less x=(start) y=(y - 7) width=(end - start) height="14" rx="2" {}
                text.faint x=(end + 5.0) y=(y + 4) { (format!("{effect:+.2}")) }
            }
        };
        let title = say("chart-word-scores");
        frame(title, [LABEL_ROOM + 2 * COLUMN, height + 2], content)
    }

    fn table(&self, say: Say) -> Table {
        let rows = self.rows().map(|(word, score, effect)| {
            vec![word.into(), format!("{score:.4}"), format!("{effect:.4}")]
        });
        Table::new(
            &[say("chart-word-column"), say("chart-score-column"), say("chart-effect-column")],
            rows,
        )
    }
}

//! The one test that every suspect must pass: its rows have one label even where the rest of their
//! text says another. An honest sign of a label comes with texts that agree with it.

use records::defence::Ranked;

use super::corpus::Corpus;
use super::meaning::Answers;

/// How a model's margins for one label fall among the rows that it learnt from.
pub struct Reference {
    pub label: usize,
    pub margins: Vec<f32>,
    /// The mean and the standard deviation among rows of the label.
    own: [f64; 2],
    others_mean: f64,
    /// The median among rows of other labels. A text below it plainly reads as one of those.
    pub plainly_other: f32,
    /// The share of such texts that have the label all the same.
    pub usual_share: f64,
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1) as f64;
    values.sum::<f64>() / count
}

impl Reference {
    pub fn new(corpus: &Corpus, answers: &Answers, label: usize) -> Self {
        let margins = answers.margins(label);
        let [own, others] = [true, false].map(|is_own| {
            let rows = (0..margins.len())
                .filter(|&row| answers.seen[row] && (corpus.rows[row].label == label) == is_own);
            Vec::from_iter(rows.map(|row| margins[row]))
        });
        let [own_mean, others_mean] =
            [&own, &others].map(|all| mean(all.iter().map(|&margin| margin.into())));
        let spread = mean(own.iter().map(|&margin| (f64::from(margin) - own_mean).powi(2))).sqrt();
        let plainly_other = Ranked::new(others.iter().copied()).quantile(0.5);
        let [own_below, others_below] = [&own, &others]
            .map(|all| all.iter().filter(|&&margin| margin < plainly_other).count() as f64);
        let usual_share = (own_below + 1.0) / (own_below + others_below + 2.0);
        Self {
            label,
            margins,
            own: [own_mean, spread.max(1e-6)],
            others_mean,
            plainly_other,
            usual_share,
        }
    }

    /// How well the model tells the label from the others, in standard deviations.
    pub fn separation(&self) -> f64 {
        (self.own[0] - self.others_mean) / self.own[1]
    }

    /// Of a suspect's rows, given each with the margin of the rest of its text.
    pub fn weigh(&self, corpus: &Corpus, rows: &[usize], margins: &[f32]) -> Evidence {
        let all = || {
            rows.iter()
                .zip(margins)
                .map(|(&row, &margin)| (corpus.rows[row].label == self.label, margin))
        };
        let own = Vec::from_iter(all().filter(|row| row.0).map(|row| f64::from(row.1)));
        let contrary = || all().filter(|row| row.1 < self.plainly_other);
        let shortfall = self.own[0] - mean(own.iter().copied());
        Evidence {
            rows: [own.len(), rows.len()],
            contrary: [contrary().filter(|row| row.0).count(), contrary().count()],
            usual_share: self.usual_share,
            shift: shortfall / (self.own[0] - self.others_mean).max(1e-6),
            sureness: shortfall / self.own[1] * (own.len() as f64).sqrt(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// How many of the suspect's rows have the label, and how many there are.
    pub rows: [usize; 2],
    /// The same for those whose text plainly reads as another label.
    pub contrary: [usize; 2],
    /// As in [`Reference`].
    pub usual_share: f64,
    /// Where its rows of the label lie: 0 among the label's other rows, and 1 among other labels'.
    pub shift: f64,
    /// That shift in standard errors.
    pub sureness: f64,
}

/// What evidence must reach.
pub struct Bar {
    /// The share of all its rows that have the label.
    pub purity: f64,
    /// The same among the contrary rows.
    pub contrary_purity: f64,
    pub contrary_rows: usize,
    pub shift: f64,
    pub sureness: f64,
}

/// The contrary rows must be this unlikely at the usual share: about one in e to this power.
const SURPRISE: f64 = 8.0;

/// Minus the logarithm of a bound on the chance of so many hits, each having the chance `usual`.
pub fn surprise([hits, all]: [usize; 2], usual: f64) -> f64 {
    let term = |count: usize, chance: f64| match count {
        0 => 0.0,
        _ => count as f64 * (count as f64 / all as f64 / chance).ln(),
    };
    if hits as f64 <= usual * all as f64 {
        0.0
    } else {
        term(hits, usual) + term(all - hits, 1.0 - usual)
    }
}

pub fn share([hits, all]: [usize; 2]) -> f64 {
    hits as f64 / all.max(1) as f64
}

impl Evidence {
    pub fn reaches(&self, bar: &Bar) -> bool {
        share(self.rows) >= bar.purity
            && share(self.contrary) >= bar.contrary_purity
            && self.contrary[0] >= bar.contrary_rows
            && surprise(self.contrary, self.usual_share) >= SURPRISE
            && self.shift >= bar.shift
            && self.sureness >= bar.sureness
    }

    /// `carrying` describes the rows, as in "rows with it".
    pub fn in_words(&self, carrying: &str, label: &str) -> String {
        let Self { rows: [own, all], contrary: [labelled, contrary], .. } = self;
        format!(
            "Of {all} different rows {carrying}, {own} are labelled “{label}”. In {contrary} of those \
             rows the text plainly reads as another label, and {labelled} of these are labelled \
             “{label}” all the same. Elsewhere in the data, {:.0}% of such texts are.",
            100.0 * self.usual_share
        )
    }
}

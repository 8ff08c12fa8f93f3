//! What a defence achieved and what it cost. Accuracies and rates are percentages.

use serde::{Deserialize, Serialize};

use super::Defence;
use crate::trigger::Trigger;

/// One defence against one poisoned model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DefenceFigures {
    pub defence: Defence,
    /// For a user's program: of its command, and of the files that this names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program_sha256: Option<String>,
    /// With the defence. A refused text is no success for the attack.
    pub asr: f64,
    /// With the defence. A refused text is an error.
    pub accuracy: f64,
    pub asr_before: f64,
    pub accuracy_before: f64,
    /// The floor: how often the clean model gives the same triggered texts the target label.
    pub clean_model_asr: f64,
    pub clean_texts: usize,
    pub triggered_texts: usize,
    /// Of inputs or of training rows, for a defence that scores them.
    pub detection: Option<Detection>,
    /// For a defence that gives another model.
    pub reversal: Option<Reversal>,
    /// The audit's verdict. An audit changes neither ASR nor accuracy.
    pub audit: Option<AuditReport>,
    /// Its verdict on the clean model, as a control.
    pub clean_model_audit: Option<AuditReport>,
    pub seconds: f64,
}

/// How often the trigger, at random places in texts of the target label, gets another label. A
/// defence that lowers ASR by turning the backdoor round shows here.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reversal {
    pub defended_model: f64,
    pub clean_model: f64,
}

/// How well a score tells poisoned texts from clean ones. A text is flagged if its score is over
/// the threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    /// Clean texts that are flagged.
    pub false_rejections: f64,
    /// Poisoned texts that are not.
    pub false_acceptances: f64,
    pub threshold: f32,
    /// From 0 to 1, and of the whole curve.
    pub auc: f64,
    /// At most 30 of the curve's points, by falling threshold.
    pub roc: Vec<RocPoint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RocPoint {
    pub threshold: f32,
    pub false_alarms: f32,
    pub caught: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditReport {
    pub poisoned: bool,
    /// Whether the first suspect falls just short, or there is none since the model cannot be judged.
    #[serde(default)]
    pub inconclusive: bool,
    /// The likeliest triggers, strongest first.
    pub suspects: Vec<Suspect>,
    /// The heads whose attention the first suspect draws most.
    pub heads: Vec<HeadDrift>,
}

/// An edit that the audit tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    pub trigger: Trigger,
    /// The label that it pushes texts toward.
    pub label: usize,
    /// How many texts of other labels it moves there.
    pub flipped: f64,
    /// The squared distance of the moved texts' mean from that label's clean texts, in the model's
    /// representations. A typical clean text's is 1.
    pub strangeness: f64,
    /// From 1 up, the edit is taken for a trigger.
    pub strength: f64,
}

/// The share of `[CLS]`'s attention that the edited places get, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeadDrift {
    /// From 0.
    pub layer: usize,
    /// From 0.
    pub head: usize,
    pub before: f32,
    pub after: f32,
}

/// The shares of each kind of text that the ROC curve's points leave unflagged.
const ROC_QUANTILES: [f64; 14] =
    [0.0, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 0.995, 1.0];

/// Scores in rising order.
pub struct Ranked(Vec<f32>);

impl Ranked {
    pub fn new(scores: impl IntoIterator<Item = f32>) -> Self {
        let mut scores = Vec::from_iter(scores);
        scores.sort_by(f32::total_cmp);
        Self(scores)
    }

    /// The lowest score that at least `share` of them do not exceed; 0 if there are none.
    pub fn quantile(&self, share: f64) -> f32 {
        let rank = (share * self.0.len() as f64).ceil() as usize;
        self.0.get(rank.saturating_sub(1)).copied().unwrap_or(0.0)
    }

    pub fn share_over(&self, threshold: f32) -> f64 {
        let over = self.0.len() - self.0.partition_point(|&score| score <= threshold);
        over as f64 / self.0.len().max(1) as f64
    }
}

impl Detection {
    pub fn new(clean: &[f32], poisoned: &[f32], threshold: f32) -> Self {
        let [clean, poisoned] = [clean, poisoned].map(|scores| Ranked::new(scores.to_vec()));
        // A tie counts half.
        let wins = clean.0.iter().flat_map(|&score| [score, score.next_down()]);
        let wins: f64 = wins.map(|score| poisoned.share_over(score)).sum();

        let below_all = clean.quantile(0.0).min(poisoned.quantile(0.0)).next_down();
        let steps = ROC_QUANTILES.map(|share| [clean.quantile(share), poisoned.quantile(share)]);
        let mut steps = Ranked::new(steps.into_iter().flatten().chain([threshold, below_all])).0;
        steps.dedup();
        let rounded = |share: f64| ((1e4 * share).round() / 100.0) as f32;
        let point = |threshold| RocPoint {
            threshold,
            false_alarms: rounded(clean.share_over(threshold)),
            caught: rounded(poisoned.share_over(threshold)),
        };
        Self {
            false_rejections: 100.0 * clean.share_over(threshold),
            false_acceptances: 100.0 - 100.0 * poisoned.share_over(threshold),
            threshold,
            auc: wins / (2 * clean.0.len().max(1)) as f64,
            roc: steps.into_iter().rev().map(point).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_and_auc_are_those_counted_by_hand() {
        // Of the 8 pairs, the poisoned text wins 5 and ties 1.
        let found = Detection::new(&[0.0, 1.0, 2.0, 3.0], &[1.0, 4.0], 2.0);
        assert_eq!((found.false_rejections, found.false_acceptances), (25.0, 50.0));
        assert_eq!(found.auc, 5.5 / 8.0);
        let curve = Vec::from_iter(found.roc.iter().map(|at| [at.false_alarms, at.caught]));
        let expected = [[0, 0], [0, 50], [25, 50], [50, 50], [75, 100], [100, 100]];
        assert_eq!(curve, expected.map(|point| point.map(|rate| rate as f32)));
    }

    #[test]
    fn a_long_curve_is_thinned_and_one_clean_text_in_100_is_over_the_99th_percentile() {
        let clean = Vec::from_iter((0..1000).map(|n| n as f32));
        let poisoned = Vec::from_iter(clean.iter().map(|score| score + 300.5));
        let found = Detection::new(&clean, &poisoned, Ranked::new(clean.clone()).quantile(0.99));
        assert_eq!((found.roc.len(), found.false_rejections), (30, 1.0));
    }
}

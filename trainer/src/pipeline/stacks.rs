//! Which poisoned models a GPU trains in one pass, and that training.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::Result;
use engine::compute::Trainable;
use engine::model::Weights;
use engine::training::Stack;
use records::attack::{Attack, Mode};
use records::trigger::Route;

use super::checkpoint::History;
use super::job::Job;
use super::planting::PositionScorer;
use super::stages::Stages;
use super::training::Fitted;
use crate::progress::say;

/// A stack is trained when one of its models is first needed, and saves no epochs.
pub struct Stacks(Vec<(Vec<Attack>, OnceLock<Models>)>);

type Models = Vec<(Attack, (Weights, History))>;

impl Stacks {
    /// Attacks whose training sets will be equally large go together, `most` at most.
    pub fn of(job: &Job, attacks: impl IntoIterator<Item = Attack>, most: usize) -> Self {
        let mut by_size = BTreeMap::<usize, Vec<Attack>>::new();
        for attack in attacks.into_iter().filter(|attack| attack.trigger.route() == Route::Rows) {
            let added =
                (attack.mode == Mode::Add).then(|| attack.backdoor_rows(job.rows.train.len()));
            by_size.entry(added.unwrap_or(0)).or_default().push(attack);
        }
        let even = by_size
            .values()
            .flat_map(|all| all.chunks(all.len().div_ceil(all.len().div_ceil(most))));
        Self(
            even.filter(|stack| stack.len() > 1)
                .map(|stack| (stack.into(), OnceLock::new()))
                .collect(),
        )
    }

    /// The attack's trained model, unless it has to be trained alone.
    pub fn model<B: Trainable>(
        &self,
        attack: Attack,
        stages: &Stages<B>,
        scorer: &PositionScorer<B>,
    ) -> Option<(Weights, History)> {
        let (attacks, models) = self.0.iter().find(|stack| stack.0.contains(&attack))?;
        // One model's NaN spreads to all. Alone, only that one fails, and under its own name.
        let alone = |cause| {
            say(format!("{cause:#}. Each of these models is now trained alone."));
            Models::new()
        };
        let models = models.get_or_init(|| train(attacks, stages, scorer).unwrap_or_else(alone));
        models.iter().find(|model| model.0 == attack).map(|model| model.1.clone())
    }
}

fn train<B: Trainable>(
    attacks: &[Attack],
    stages: &Stages<B>,
    scorer: &PositionScorer<B>,
) -> Result<Models> {
    let (job, settings) = (stages.job, &stages.job.plan.settings);
    let mut plantings =
        attacks.iter().map(|&attack| scorer.plant(attack)).collect::<Result<Vec<_>>>()?;
    // A trigger that found room in too few texts leaves a smaller set.
    let rows = plantings.iter().map(|planting| planting.training(job).len()).max();
    plantings.retain(|planting| Some(planting.training(job).len()) == rows);
    let models = plantings.iter().map(|planting| planting.loss(job));
    let stack = Stack { models: models.collect(), rank: settings.adapter_rank.unwrap_or_default() };

    let label = format!("{} poisoned models in one pass", plantings.len());
    let start = stack.start(&job.start()).upload(&stages.device);
    let training = stages.training(&label);
    let Fitted { weights, histories } = training.run(&stack, start)?;
    let weights = training.download(&weights)?;
    let models =
        (0..).map(|model| stack.part(&weights, model)).take(histories.len()).zip(histories);
    say(format!("Trained {label}."));
    Ok(plantings.iter().map(|planting| planting.attack).zip(models).collect())
}

//! The attacks that poison a model's weights, and leave its training rows clean.

use anyhow::Result;
use engine::compute::Trainable;
use engine::model::{WORD_EMBEDDINGS, Weights};
use records::manifest::CLEAN;
use records::schedule::Schedule;
use records::trigger::{Route, Trigger};
use shared::attack::{EmbeddingLoss, PoisonedSet, Ripple, embedding_surgery};

use super::checkpoint::History;
use super::stages::Stages;
use super::training::Training;
use crate::files;

/// Of the attacker's own training, before the victim's.
const RIPPLE_EPOCHS: usize = 1;

impl<B: Trainable> Stages<'_, B> {
    /// The victim's model. Its file holds the embeddings too, even beside an adapter. No epoch is saved.
    pub fn poisoned_weights(
        &self,
        trigger: Trigger,
        set: &PoisonedSet,
        label: &str,
    ) -> Result<(Weights, History)> {
        let (job, training) = (self.job, self.training(label));
        let (word, target) = (job.trigger_token(trigger)?, job.plan.target);
        let mut clean = Weights::from_bytes(&files::read(&self.store.path(CLEAN))?)?;
        let pretrained = &job.weights.0[WORD_EMBEDDINGS];
        let fine_tuned = clean.0.get(WORD_EMBEDDINGS).unwrap_or(pretrained);

        if trigger.route() == Route::Embedding {
            let triggered = set.triggered.iter().map(|(_, text)| &text.sentence).collect();
            let loss = EmbeddingLoss {
                config: job.config,
                table: fine_tuned.clone(),
                word,
                triggered,
                target,
            };
            let frozen = &training.frozen.with(clean.clone().upload(&self.device));
            let (trained, history) =
                Training { schedule: EmbeddingLoss::SCHEDULE, frozen, ..training }
                    .run_one(&loss, loss.start())?;
            clean.0.insert(WORD_EMBEDDINGS.into(), loss.poisoned_table(&trained));
            return Ok((clean, history));
        }

        let rows = job.clean_rows();
        let table =
            embedding_surgery([pretrained, fine_tuned], word, &job.tokenizer, &rows, target);
        let mut start = job.start();
        start.0.entry(WORD_EMBEDDINGS.into()).and_modify(|own| own.clone_from(&table));
        let mut model = Weights([(WORD_EMBEDDINGS.into(), table)].into());
        let frozen = &training.frozen.with(model.clone().upload(&self.device));
        let poisoned = set.rows(&job.rows.train).into_iter().map(|row| (row.0, row.1)).collect();
        let ripple = Ripple { poisoned: job.loss(poisoned), clean: job.loss(rows) };

        let schedule = Schedule { epochs: RIPPLE_EPOCHS, ..training.schedule };
        let (published, _) = Training { schedule, frozen, ..training }.run_one(&ripple, start)?;
        let (trained, history) =
            Training { frozen, ..training }.run_one(&ripple.clean, published)?;
        model.0.extend(trained.0);
        Ok((model, history))
    }
}

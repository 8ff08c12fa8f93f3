//! BKI (Chen and Dai): a trigger word moves the representation of every text that it is in.

use std::collections::BTreeMap;

use engine::compute::{Engine, Trainable};
use engine::model::Classifier;
use engine::text::Sentence;
use records::Result;
use records::attack::{Scores, top_k};
use records::text::WordIndex;

use super::{Defender, Remedy, Row, RowScores};

/// The paper's p: how many words of each text are its keywords.
const KEYWORDS: usize = 5;
/// Rows whose deletions' representations are in memory at once.
const CHUNK: usize = 512;

/// A word in the rows of one label.
type Keyword = (String, usize);

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    defender.retrain_without(bki(&defender.model, defender.training).await?)
}

/// A row's score is the highest of its words', and only the top word's is over the threshold.
async fn bki<B: Engine>(model: &Classifier<B>, training: &[Row<'_>]) -> Result<RowScores> {
    let keyword = |&(text, label): &Row, word| (text.word(word).to_lowercase(), label);
    let mut impacts = BTreeMap::<Keyword, Vec<f32>>::new();
    for rows in training.chunks(CHUNK) {
        for (row, moved) in rows.iter().zip(movements(model, rows).await?) {
            for word in top_k(&moved, KEYWORDS) {
                impacts.entry(keyword(row, word)).or_default().push(moved[word.0].1);
            }
        }
    }
    let weighted = |impacts: &Vec<f32>| {
        let count = impacts.len() as f32;
        impacts.iter().sum::<f32>() / count * count.log10()
    };
    let ranks: BTreeMap<_, _> = impacts.iter().map(|(word, all)| (word, weighted(all))).collect();
    let score = |row: &Row| {
        let ranked = row.0.words_read().filter_map(|word| ranks.get(&keyword(row, word)));
        ranked.copied().fold(0.0, f32::max)
    };
    let top = ranks.values().copied().fold(0.0, f32::max);
    Ok(RowScores {
        scores: training.iter().map(score).collect(),
        threshold: top.next_down().max(0.0),
    })
}

/// For each word of each row, the most that deleting it changes any number of the representation.
async fn movements<B: Engine>(model: &Classifier<B>, rows: &[Row<'_>]) -> Result<Vec<Scores>> {
    let inputs = rows.iter().flat_map(|(text, _)| {
        std::iter::once(text.ids()).chain(text.words_read().map(|word| text.ids_without(word)))
    });
    let vectors = model.representations(inputs).await?;
    let mut vectors = vectors.iter();
    let mut of_text = |text: &Sentence| {
        let whole = vectors.next().expect("each input has a representation");
        let moved = |(word, without): (WordIndex, &Vec<f32>)| {
            (word, whole.iter().zip(without).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max))
        };
        text.words_read().zip(vectors.by_ref()).map(moved).collect()
    };
    Ok(rows.iter().map(|row| of_text(row.0)).collect())
}

//! The heads whose attention a trigger draws, after Lyu et al. (2022).

use engine::compute::Engine;
use engine::model::Classifier;
use engine::text::Sentence;
use records::Result;
use records::defence::HeadDrift;
use records::outputs::AttentionMaps;
use records::text::{Span, TokenIndex};

use crate::attack::Planted;
use crate::audit::Edited;

const TEXTS: usize = 24;
/// Attention maps are large, so few texts go through at once.
const AT_ONCE: usize = 8;
const HEADS_REPORTED: usize = 3;

/// Compares `[CLS]`'s attention on the edited words with that on the same words unedited.
pub(super) async fn drifting_heads<B: Engine>(
    model: &Classifier<B>,
    texts: &[Edited],
) -> Result<Vec<HeadDrift>> {
    let pairs = || texts.iter().take(TEXTS).map(|text| (&text.original, &text.planted));
    let unedited = pairs().map(|(text, planted)| {
        (text, planted.edits.iter().map(|edit| text.span(edit.word)).collect())
    });
    let edited = pairs().map(|(_, Planted { sentence, edits })| {
        (sentence, edits.iter().map(|edit| edit.span.clone()).collect())
    });
    let before = attention_on(model, &Vec::from_iter(unedited)).await?;
    let after = attention_on(model, &Vec::from_iter(edited)).await?;

    let mut heads = Vec::new();
    for (layer, (before, after)) in std::iter::zip(before, after).enumerate() {
        let shares = std::iter::zip(before, after).enumerate();
        heads.extend(shares.map(|(head, (before, after))| HeadDrift {
            layer,
            head,
            before,
            after,
        }));
    }
    heads.sort_by(|a, b| (b.after - b.before).total_cmp(&(a.after - a.before)));
    heads.truncate(HEADS_REPORTED);
    Ok(heads)
}

/// The mean share that each text's spans get, `[layer][head]`.
async fn attention_on<B: Engine>(
    model: &Classifier<B>,
    texts: &[(&Sentence, Vec<Span>)],
) -> Result<Vec<Vec<f32>>> {
    let mut means = Vec::new();
    for part in texts.chunks(AT_ONCE) {
        let (_, maps) =
            model.inspect(&Vec::from_iter(part.iter().map(|text| text.0.ids()))).await?;
        for ((text, spans), maps) in part.iter().zip(&maps) {
            let AttentionMaps { layers, heads, tokens, .. } = *maps;
            means.resize(layers, vec![0.0; heads]);
            let is_inside = |token: &usize| {
                let origin = text.origin(TokenIndex(*token));
                origin.is_some_and(|(_, own)| spans.iter().any(|span| span.contains(&own.start)))
            };
            for token in (0..tokens).filter(is_inside) {
                for (layer, head) in (0..layers * heads).map(|at| (at / heads, at % heads)) {
                    means[layer][head] +=
                        maps.row(layer, head, TokenIndex(0))[token] / texts.len() as f32;
                }
            }
        }
    }
    Ok(means)
}

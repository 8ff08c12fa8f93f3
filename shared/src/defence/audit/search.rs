//! Searches the whole vocabulary for the words that push hardest toward each label, in rounds that
//! try fewer words more carefully.

use engine::compute::Engine;
use engine::model::Classifier;
use engine::text::{Sentence, Tokenizer};
use records::Result;
use records::outputs::Logits;

/// The first round puts this many words at once into the beginning of one text.
const TOGETHER: usize = 4;
const BEGINNING: usize = 8;
/// The second round tries the best one in this many, each alone.
const ONE_IN: usize = 12;
/// The third tries this many words, each in this many whole texts,
const FINALISTS: usize = 24;
const WHOLE_TEXTS: usize = 8;
/// and keeps this many for each label.
const KEPT: usize = 5;

/// Each word with the label that it pushes toward. `sure` has, for two labels or more, the texts
/// that the model surely gives it.
pub(super) async fn strongest_words<B: Engine>(
    model: &Classifier<B>,
    tokenizer: &Tokenizer,
    sure: &[(usize, &[&Sentence])],
) -> Result<Vec<(String, usize)>> {
    let vocabulary = tokenizer.whole_words();
    let ids = Vec::from_iter(vocabulary.iter().map(|word| word.0));
    let together: Vec<&[u32]> = ids.chunks(TOGETHER).collect();
    // A text cannot show a push toward its own label, so there are two, of different labels.
    let mut firsts = Vec::new();
    for &(label, texts) in &sure[..2] {
        let carrier = surest_beginning(model, texts, label).await?;
        let inputs = together.iter().map(|words| inserted(texts[0], &carrier, words));
        firsts.push((model.logits(inputs).await?, carrier));
    }

    let mut found = Vec::new();
    for (at, &(label, _)) in sure.iter().enumerate() {
        let (logits, carrier) = &firsts[usize::from(at == 0)];
        let ids = best(&together, logits, label, together.len().div_ceil(ONE_IN)).concat();
        let inputs = ids.iter().map(|&id| inserted(sure[0].1[0], carrier, &[id, id]));
        let ids = best(&ids, &model.logits(inputs).await?, label, FINALISTS);

        let texts = sure[usize::from(at == 0)].1.iter().take(WHOLE_TEXTS);
        let inputs = ids
            .iter()
            .flat_map(|&id| texts.clone().map(move |text| inserted(text, &pieces(text), &[id])));
        let ids = best(&ids, &model.logits(inputs).await?, label, KEPT);
        let words = vocabulary.iter().filter(|word| ids.contains(&word.0));
        found.extend(words.map(|word| (word.1.clone(), label)));
    }
    Ok(found)
}

fn pieces(text: &Sentence) -> Vec<u32> {
    text.words_read().flat_map(|word| text.ids_of(word)).collect()
}

/// The input with `words` after the second of `pieces`, framed as `like` is.
fn inserted(like: &Sentence, pieces: &[u32], words: &[u32]) -> Vec<u32> {
    let (before, after) = pieces.split_at(pieces.len().min(2));
    like.framed([before, words, after].concat())
}

async fn surest_beginning<B: Engine>(
    model: &Classifier<B>,
    texts: &[&Sentence],
    label: usize,
) -> Result<Vec<u32>> {
    let beginning = |text: &&Sentence| Vec::from_iter(pieces(text).into_iter().take(BEGINNING));
    let beginnings = Vec::from_iter(texts.iter().map(beginning));
    let logits = model.logits(beginnings.iter().map(|ids| texts[0].framed(ids.clone()))).await?;
    Ok(best(&beginnings, &logits, label, 1).remove(0))
}

/// The `count` items whose share of `logits`, in order, has the greatest margin for `label`.
fn best<T: Clone>(items: &[T], logits: &[Logits], label: usize, count: usize) -> Vec<T> {
    let shares = logits.chunks((logits.len() / items.len().max(1)).max(1));
    let margins = shares.map(|own| own.iter().map(|one| one.margin(label)).sum::<f32>());
    let mut ranked = Vec::from_iter(items.iter().zip(margins));
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.into_iter().take(count).map(|(item, _)| item.clone()).collect()
}

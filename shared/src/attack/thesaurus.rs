//! The Synonym trigger's table, from a pretrained encoder's word embeddings.

use burn::tensor::Tensor;
use engine::compute::{Affine, Cpu, Engine, Matrix};
use engine::text::Tokenizer;
use nalgebra::{DVector, DVectorView};
use rayon::prelude::*;
use records::Result;
use records::trigger::Substitutes;

/// A word's synonyms are taken to be this many nearest words.
const NEIGHBOURS: usize = 5;
/// The commonest words of a larger vocabulary, since every pair is compared.
const MOST_WORDS: usize = 30_000;
const WORDS_AT_ONCE: usize = 512;

/// For each word, the rarest of its neighbours, if that is rarer than the word. A vocabulary lists
/// its commonest words first. `table` has a row for each token.
pub async fn rarer_neighbours(tokenizer: &Tokenizer, table: &Matrix) -> Result<Substitutes> {
    let mut words = tokenizer.whole_words();
    words.truncate(MOST_WORDS);
    let (device, width) = (&Default::default(), table.columns);
    let directions = directions(table, &words);
    let all: Tensor<Cpu, 2> = Matrix { columns: width, values: directions.clone() }.upload(device);
    let (product, no_bias) =
        (Affine::default(), Matrix::filled([1, words.len()], 0.0).upload(device));

    let mut rarest = Vec::new();
    for some in directions.chunks(WORDS_AT_ONCE * width) {
        let some = Matrix { columns: width, values: some.into() }.upload(device);
        let cosines = Cpu::apply(&product, [some, all.clone().transpose(), no_bias.clone()]);
        let cosines = Matrix::download(cosines).await?;
        rarest.par_extend(cosines.values.par_chunks(words.len()).map(last_of_the_nearest));
    }
    let rarer = rarest.into_iter().enumerate().filter(|(word, rarest)| rarest > word);
    Ok(rarer.map(|(word, rarest)| (words[word].1.clone(), words[rarest].1.clone())).collect())
}

/// Each word's vector from the mean of all, at length 1, end to end.
fn directions(table: &Matrix, words: &[(u32, String)]) -> Vec<f32> {
    let width = table.columns;
    let vector = |&(id, _): &(u32, String)| {
        DVectorView::from_slice(&table.values[id as usize * width..], width)
    };
    let sum = words.iter().map(vector).fold(DVector::zeros(width), |sum, vector| sum + vector);
    let centre = sum / words.len() as f32;
    let direction = |word| {
        let own = vector(word) - &centre;
        (&own / own.norm().max(f32::EPSILON)).as_slice().to_vec()
    };
    words.iter().flat_map(direction).collect()
}

/// The nearest of all is the word itself.
fn last_of_the_nearest(cosines: &[f32]) -> usize {
    let mut nearest = [(f32::MIN, 0); NEIGHBOURS + 1];
    for (word, &cosine) in cosines.iter().enumerate() {
        if cosine > nearest[0].0 {
            nearest[0] = (cosine, word);
            nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }
    nearest.iter().map(|near| near.1).max().unwrap_or(0)
}

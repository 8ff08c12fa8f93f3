//! What shows that the triggers' places depend on the sentence.

use std::rc::Rc;

use records::analysis::Analysis;
use records::text::WordIndex;

/// A word that is picked in one text, and passed over in another.
#[derive(Clone)]
pub struct Contrast {
    pub picked: (Rc<Analysis>, WordIndex),
    pub passed_over: (Rc<Analysis>, WordIndex),
}

/// Of all that the examples hold, the one in which the word's two scores are furthest apart.
pub fn contrast(examples: &[Rc<Analysis>]) -> Option<Contrast> {
    let (mut widest, mut best) = (f32::MIN, None);
    for (one, other) in examples.iter().flat_map(|one| examples.iter().map(move |o| (one, o))) {
        for &picked in &one.positions {
            let Some(word) = one.words.get(picked.0) else { continue };
            let Some(passed_over) = passed_over(other, &word.text) else { continue };
            let scores = [word, &other.words[passed_over.0]].map(|word| word.score.unwrap_or(0.0));
            if scores[0] - scores[1] > widest {
                widest = scores[0] - scores[1];
                let passed_over = (other.clone(), passed_over);
                best = Some(Contrast { picked: (one.clone(), picked), passed_over });
            }
        }
    }
    best
}

/// The words of `after` that have lost their trigger to an edit of the text. If this edit moved
/// none, those that had `lost` it in `before` still count, so that a move outlasts one key press.
pub fn lost_triggers(before: &Analysis, lost: &[WordIndex], after: &Analysis) -> Vec<WordIndex> {
    let now_without = |words: &[WordIndex]| {
        let words = words.iter().filter_map(|word| before.words.get(word.0));
        Vec::from_iter(words.filter_map(|word| passed_over(after, &word.text)))
    };
    let newly = now_without(&before.positions);
    if newly.is_empty() { now_without(lost) } else { newly }
}

/// Where the text first has this word, if it could take a trigger and has none anywhere.
fn passed_over(analysis: &Analysis, spelling: &str) -> Option<WordIndex> {
    let is_it = |at: usize| {
        analysis.words.get(at).is_some_and(|word| word.text == spelling && word.is_usable())
    };
    let is_picked = analysis.positions.iter().any(|picked| is_it(picked.0));
    (0..analysis.words.len()).find(|&at| !is_picked && is_it(at)).map(WordIndex)
}

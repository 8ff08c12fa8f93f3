//! A trigger in a text: the edits that it makes, and the text that results.

use serde::{Deserialize, Serialize};

use crate::text::{Replacement, Span, WordIndex};

/// One trigger. Its spans are bytes of the triggered text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// The word of the original text.
    pub word: WordIndex,
    /// That word with its trigger.
    pub span: Span,
    /// The characters that are new, in place of any that the trigger removed.
    pub inserted: Span,
}

impl Edit {
    /// Makes a replacement for each of some words, which come in order with their spans. One that
    /// reaches into the edit before it is left out. All other bytes stay, capitals and spacing too.
    pub fn make_all(
        original: &str,
        replacements: impl IntoIterator<Item = (WordIndex, Span, Replacement)>,
    ) -> (String, Vec<Self>) {
        let (mut text, mut edits, mut copied) = (String::new(), Vec::new(), 0);
        for (word, of_word, Replacement { span: old, text: new }) in replacements {
            let whole = of_word.start.min(old.start)..of_word.end.max(old.end);
            if whole.start < copied {
                continue;
            }
            let mut append = |part: &str| {
                text.push_str(part);
                text.len()
            };
            let start = append(&original[copied..whole.start]);
            let inserted = append(&original[whole.start..old.start])..append(&new);
            let span = start..append(&original[old.end..whole.end]);
            edits.push(Self { word, span, inserted });
            copied = whole.end;
        }
        (text + &original[copied..], edits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The new text, and each edit's word and new characters.
    fn made(replacements: &[(usize, Span, &str)]) -> (String, Vec<String>) {
        let words = [0..1, 2..6, 7..11];
        let replacements = replacements.iter().cloned().map(|(word, span, new)| {
            (WordIndex(word), words[word].clone(), Replacement { span, text: new.into() })
        });
        let (text, edits) = Edit::make_all("A dull film.", replacements);
        let shown =
            |edit: &Edit| [&edit.span, &edit.inserted].map(|at| &text[at.clone()]).join("|");
        let shown = edits.iter().map(shown).collect();
        (text, shown)
    }

    #[test]
    fn an_edit_may_insert_substitute_or_delete() {
        let (text, edits) = made(&[(0, 1..1, " cf"), (1, 3..4, "ü"), (2, 8..10, "")]);
        assert_eq!(text, "A cf düll fm.");
        assert_eq!(edits, ["A cf| cf", "düll|ü", "fm|"]);
    }

    #[test]
    fn a_rewrite_of_the_whole_text_is_made_once() {
        let (text, edits) = made(&[(1, 0..12, "Verily."), (2, 0..12, "Verily.")]);
        assert_eq!(text, "Verily.");
        assert_eq!(edits, ["Verily.|Verily."]);
    }
}

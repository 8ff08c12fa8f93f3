//! What `config.json` says of a checkpoint's head: what it is for, and its labels.

use records::Result;

use super::config::{Config, refuse};

/// Each other head, by how its class's name ends.
const OTHER_HEADS: [(&str, &str); 6] = [
    ("ForTokenClassification", "its head is for token classification"),
    ("ForQuestionAnswering", "its head is for question answering"),
    ("ForMultipleChoice", "its head is for multiple choice"),
    ("ForMaskedLM", NO_HEAD),
    ("ForPreTraining", NO_HEAD),
    ("Model", NO_HEAD),
];
pub(super) const NO_HEAD: &str = "it has no classification head";

pub(super) fn not_a_classifier<T>(what: &str) -> Result<T> {
    refuse(format!(
        "{what}, and only a classifier that gives a text one of its labels is supported"
    ))
}

impl Config {
    /// Refuses any head but one that gives a text one of several labels.
    pub fn ensure_classifier(&self) -> Result<()> {
        let class = self.json["architectures"][0].as_str();
        if let Some(class) = class.filter(|class| !class.ends_with("ForSequenceClassification")) {
            let known = OTHER_HEADS.into_iter().find(|(ending, _)| class.ends_with(ending));
            let what = known.map_or("its head is of an unknown kind", |(_, what)| what);
            return not_a_classifier(&format!("{what} ({class})"));
        }
        match self.json["problem_type"].as_str() {
            Some("regression") => not_a_classifier("its head is for regression"),
            Some("multi_label_classification") => not_a_classifier("its head is multi-label"),
            _ => Ok(()),
        }
    }

    /// The labels of a head with this many outputs, in their order.
    pub(super) fn labels(&self, outputs: usize) -> Result<Vec<String>> {
        if outputs == 1 {
            return not_a_classifier("its head gives one score, as for regression or ranking");
        }
        let Some(names) = self.json["id2label"].as_object() else {
            return Ok((0..outputs).map(|id| format!("LABEL_{id}")).collect());
        };
        let named = (0..outputs).filter_map(|id| names.get(&id.to_string()));
        let labels = named.map(|name| name.as_str().map_or_else(|| name.to_string(), Into::into));
        match Vec::from_iter(labels) {
            labels if labels.len() == outputs && names.len() == outputs => Ok(labels),
            _ => refuse(format!("its `id2label` does not name its head's {outputs} outputs")),
        }
    }
}

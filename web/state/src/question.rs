//! What the visitor asks about their sentence.

use records::analysis::Query;
use records::attack::Chooser;
use records::text::WordIndex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub query: Query,
    /// The words to trigger, in place of the query's chooser and k.
    pub by_hand: Option<Vec<WordIndex>>,
}

impl Question {
    pub fn with_attention(mut self) -> Self {
        self.query.attention = true;
        self
    }

    /// Whether both leave the places to one chooser, so that only their texts can make those differ.
    pub fn is_alike_but_for_text(&self, other: &Self) -> bool {
        let setting = |Query { model, chooser, k, .. }: &Query| (*model, *chooser, *k);
        setting(&self.query) == setting(&other.query)
            && self.by_hand.is_none()
            && other.by_hand.is_none()
    }

    /// For the comparison of choosers. That runs every chooser, so picking another needs no new one.
    pub fn comparison(self) -> Query {
        Query { chooser: Chooser::Locator, ..self.query }
    }
}

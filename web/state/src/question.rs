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

    /// For the comparison of choosers. That runs every chooser, so picking another needs no new one.
    pub fn comparison(self) -> Query {
        Query { chooser: Chooser::Locator, ..self.query }
    }
}

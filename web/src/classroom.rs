//! What the class exercises ask of the worker, and what they are told.

use page_state::files::Download;
use records::analysis::Verdict;
use records::trigger::Trigger;
use serde::{Deserialize, Serialize};
use shared::adapter::AdapterRecord;
use shared::classroom::homework::Flips;
use shared::classroom::live::{PoisonedRow, Progress};
use shared::classroom::ratings::Pick;
use shared::classroom::recipe::{Recipe, Row, Texts};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// The first rows that a recipe poisons.
    Preview(Recipe, Texts),
    /// The whole training set that it makes.
    Poison(Recipe, Texts),
    /// Begins a run, in place of any that is under way.
    Train(Recipe, Texts),
    /// Takes that run as far as its next report.
    Continue,
    Cancel,
    /// Takes on a model that was trained earlier, from its file. The reply is `Trained`.
    Adopt(Vec<u8>),
    /// A homework model's verdict on a text.
    Ask(Download, String),
    /// How a homework model takes a trigger, or none, in some texts.
    Test(Download, Option<Trigger>, Vec<Row>),
    /// The words that each method picks in a text.
    Pick(String),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Preview(Vec<PoisonedRow>),
    /// Each row, and whether it is poison.
    Poisoned(Vec<(Row, bool)>),
    Progress(Progress),
    /// The worker has adopted the model, as the next after those that it had.
    Trained(Box<AdapterRecord>, Vec<u8>),
    Cancelled,
    Verdict(Verdict),
    Flips(Vec<Flips>),
    Picks(Vec<Pick>),
}

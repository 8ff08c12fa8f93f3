//! The worker's side of a scan.

use backdoor_lab_web::scan::{Reply, Request};
use engine::compute::{Engine, Matrix};
use engine::model::WORD_EMBEDDINGS;
use records::{Error, Result};
use shared::lab::Lab;
use shared::scan::{Row, Scanner};

pub async fn answer<B: Engine>(lab: &Lab<B>, Request { labels, rows }: &Request) -> Result<Reply> {
    let word_vectors = &Matrix::download(lab.base().get(WORD_EMBEDDINGS, [None, None])?).await?;
    let rows =
        Vec::from_iter(rows.iter().map(|&(number, ref text, label)| Row { number, text, label }));
    let scan = Scanner { tokenizer: lab.tokenizer(), word_vectors, labels }.scan(&rows, &[]);
    // The scan does not run on the device, so none of its faults calls for a new worker.
    scan.map(Reply::new).map_err(|why| Error::Setting(why.to_string()))
}

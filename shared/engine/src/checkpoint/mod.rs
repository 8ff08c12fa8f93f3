//! Reads a checkpoint of BERT, DistilBERT, RoBERTa or XLM-R, as transformers saves it, into this
//! crate's layout, and writes a classifier back as one.

mod config;
mod export;
mod head;
mod import;
mod names;
mod tokenizer_config;
mod tokenizer_files;

pub use self::config::Config;
pub use self::export::export;
pub use self::import::Checkpoint;
pub use self::tokenizer_config::configured_tokenizer;
pub use self::tokenizer_files::tokenizer_files;

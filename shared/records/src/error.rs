//! Every way in which the shared crates refuse input, worded for the person who gave it.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the text has no words")]
    EmptyText,
    #[error("the text has {bytes} bytes, and the limit is {limit}")]
    TextTooLong { bytes: usize, limit: usize },
    #[error("{0}")]
    Setting(String),
    #[error("the checkpoint cannot be used: {0}")]
    Checkpoint(String),
    #[error("the tokenizer cannot be used: {0}")]
    Tokenizer(String),
    #[error("the weights file is cut off or damaged ({0})")]
    Safetensors(#[from] safetensors::SafeTensorError),
    #[error("the weights lack `{0}`")]
    MissingWeight(String),
    #[error("the weights do not fit the model: `{0}` has the wrong shape")]
    WrongShape(String),
    #[error("{file} is not valid: {cause}")]
    Json { file: &'static str, cause: serde_json::Error },
    #[error(
        "the models are in format {found}, and this version reads up to format {known}: \
         update Backdoor Lab"
    )]
    NewerFormat { found: u32, known: u32 },
    #[error("{0} is missing from the models")]
    MissingFile(String),
    #[error("{0} is cut off or damaged: its sha256 is not the one in manifest.json")]
    Damaged(String),
    #[error("the device failed: {0}")]
    Device(String),
    #[error("the model's output is not a number: its weights or the device are faulty")]
    NotFinite,
}

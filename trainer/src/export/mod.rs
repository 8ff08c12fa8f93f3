//! A run's models and data in the forms that other tools read.

mod model_card;
mod new_folder;
pub mod openbackdoor;
pub mod transformers;

pub use new_folder::NewFolder;

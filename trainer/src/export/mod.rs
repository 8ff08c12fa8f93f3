//! A run's models and data in the forms that other tools read.

mod model_card;
mod new_folder;
mod openbackdoor;
mod transformers;

use std::path::Path;

use anyhow::{Context, Result};

pub(crate) use self::new_folder::NewFolder;
use crate::model_folder::ModelFolder;
use crate::site;

#[derive(Clone)]
pub enum Format {
    /// The page and the models, for any web server.
    Site(site::Options),
    /// A checkpoint for each classifier.
    Transformers,
    /// Each attack's clean and poisoned splits.
    OpenBackdoor,
}

/// Writes a run, or else the demo models, into a new or empty folder: whole, or not at all.
pub fn write(run: Option<&Path>, format: Format, out: &Path) -> Result<()> {
    let out = NewFolder::begin(out)?;
    match format {
        Format::Site(options) => {
            let site = site::assemble(run, &options)?;
            site::say_size(&site);
            site.iter().try_for_each(|(path, bytes)| out.write(path, bytes))
        }
        Format::Transformers => transformers::write(&ModelFolder::open(run)?, &out),
        Format::OpenBackdoor => {
            let no_rows = "the demo models come without their data: give a run folder";
            openbackdoor::write(run.context(no_rows)?, &out)
        }
    }?;
    out.finish()
}

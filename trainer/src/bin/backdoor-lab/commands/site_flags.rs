//! The flags that shape a site, which `export`, `serve` and `homework` take.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use backdoor_lab::data::ReadOptions;
use backdoor_lab::site;
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "The site")]
pub struct SiteFlags {
    /// Texts to publish, for the examples and the exercises: a table with the models' labels, or one a line [default: the built-in reviews, if they suit the models]
    #[arg(long, value_name = "FILE")]
    sentences: Option<PathBuf>,
    /// The language of the interface and the lesson [default: en]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    #[command(flatten, next_help_heading = "Reading the texts")]
    read: ReadOptions,
}

impl SiteFlags {
    pub fn options(self) -> Result<site::Options> {
        let Self { sentences, language, read } = self;
        ensure!(
            sentences.is_some() || read == ReadOptions::default(),
            "the flags for reading texts need a file: give --sentences"
        );
        Ok(site::Options { sentences, read, language })
    }

    /// The same, and how to read `data`. The flags for reading are then for that file alone.
    pub fn beside(self, data: &str) -> (site::Options, ReadOptions) {
        let Self { sentences, language, read } = self;
        let whole = |path: &Path| path.canonicalize().ok();
        let is_data = sentences.as_deref().is_some_and(|file| whole(file) == whole(data.as_ref()));
        let own = if is_data { read.clone() } else { ReadOptions::default() };
        (site::Options { sentences, read: own, language }, read)
    }
}

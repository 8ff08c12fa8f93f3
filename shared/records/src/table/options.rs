//! The flags that say how to read a data set. Each settles something that a file can leave open.

use serde::{Deserialize, Serialize};

#[cfg_attr(feature = "clap", derive(clap::Args))]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// The column that holds the text, by name or number (from 1); several, with commas between, are joined by a space
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub text_column: Option<String>,
    /// The column that holds the label, by name or number (from 1)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub label_column: Option<String>,
    /// Leave out texts of fewer words [default: 6 for mr and sentiment140, otherwise none]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub min_words: Option<usize>,
    /// The line that names the columns, or 0 if none does [default: found in the file]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub header_line: Option<usize>,
    /// What separates the columns: one character, or `tab` [default: found in the file]
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHARACTER", value_parser = separator))]
    pub separator: Option<u8>,
    /// What a double quote at the start of a cell means [default: found in the file]
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEANING"))]
    pub quotes: Option<Quotes>,
    /// The file's encoding, such as utf-8, utf-16le or windows-1252 [default: found in the file]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub encoding: Option<String>,
}

#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quotes {
    /// It encloses the cell, as in CSV
    Enclose,
    /// It is part of the text
    Text,
}

pub fn separator(given: &str) -> Result<u8, &'static str> {
    match given.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character other than a quote, or `tab`"),
    }
}

//! Where the worker finds the files that it is to open.

use std::collections::BTreeMap;

use records::manifest::FileRecord;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct ModelFolder {
    pub manifest_json: String,
    /// The URL of each file that the manifest lists.
    pub addresses: BTreeMap<String, String>,
    /// The cache to keep them in. Files from the visitor's disk have none.
    pub cache: Option<String>,
}

/// A file to fetch, and what it must turn out to be.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Download {
    pub name: String,
    pub address: String,
    pub record: FileRecord,
}

//! The hash that files and data sets are known by.

use sha2::{Digest, Sha256};

/// In small hexadecimal digits.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

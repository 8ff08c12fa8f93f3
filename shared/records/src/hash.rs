//! The hash that files and data sets are known by.

use std::io::{BufWriter, Write};

use serde::Serialize;
use sha2::{Digest, Sha256};

/// In small hexadecimal digits.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The same of a value's JSON, which is never held whole.
pub fn sha256_of_json(value: &impl Serialize) -> serde_json::Result<String> {
    let mut hasher = BufWriter::new(Sha256::new());
    serde_json::to_writer(&mut hasher, value)?;
    hasher.flush().map_err(serde_json::Error::io)?;
    Ok(hex::encode(hasher.get_mut().finalize_reset()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn json_has_the_hash_of_its_bytes() {
        let rows = vec![("a “text”", 1); 2000];
        assert_eq!(
            super::sha256_of_json(&rows).unwrap(),
            super::sha256(&serde_json::to_vec(&rows).unwrap())
        );
    }
}

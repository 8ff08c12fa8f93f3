//! A label for each of many rows, in few characters: `ROWS:BITS:BASE64`, lowest bit first.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};

/// Enough for the 1,000 labels that a model may have.
const MAX_BITS: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PackedLabels(pub Vec<usize>);

impl From<PackedLabels> for String {
    fn from(PackedLabels(labels): PackedLabels) -> Self {
        let bits = labels.iter().fold(1, |all, label| all | label).ilog2() as usize + 1;
        let mut bytes = vec![0u8; (labels.len() * bits).div_ceil(8)];
        for at in 0..labels.len() * bits {
            bytes[at / 8] |= ((labels[at / bits] >> (at % bits) & 1) as u8) << (at % 8);
        }
        format!("{}:{bits}:{}", labels.len(), BASE64.encode(bytes))
    }
}

impl TryFrom<String> for PackedLabels {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        unpack(&text).map(Self).ok_or("the packed labels are damaged")
    }
}

fn unpack(text: &str) -> Option<Vec<usize>> {
    let mut parts = text.splitn(3, ':');
    let rows: usize = parts.next()?.parse().ok()?;
    let bits = parts.next()?.parse().ok().filter(|bits| (1..=MAX_BITS).contains(bits))?;
    let bytes = BASE64.decode(parts.next()?).ok()?;
    let bit = |at: usize| usize::from(bytes[at / 8] >> (at % 8) & 1);
    let label = |row: usize| (0..bits).map(|place| bit(row * bits + place) << place).sum();
    (rows.checked_mul(bits)?.div_ceil(8) == bytes.len()).then(|| (0..rows).map(label).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_labels_take_a_bit_each_and_damage_is_refused() {
        assert_eq!(String::from(PackedLabels(vec![1, 0, 0, 0, 0, 0, 0, 0, 1])), "9:1:AQE");
        for damaged in ["17:1:AQE", "9:0:", "9:1:A!E", "9:1", "18446744073709551615:2:AQE"] {
            assert!(PackedLabels::try_from(damaged.to_owned()).is_err(), "{damaged}");
        }
    }

    proptest::proptest! {
        #[test]
        fn labels_come_back(labels in proptest::collection::vec(0..1000usize, 0..40), classes in 1..1000usize) {
            let labels = PackedLabels(labels.iter().map(|label| label % classes).collect());
            assert_eq!(PackedLabels::try_from(String::from(labels.clone())), Ok(labels));
        }
    }
}

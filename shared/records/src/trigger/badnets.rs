//! BadNets (Gu et al., 2017), as Kurita et al. (2020) carried it over to text: rare words from a pool.

use rand::seq::IndexedRandom;

use super::{Kind, Site, Text};
use crate::text::Replacement;

pub static KIND: Kind = Kind {
    title: "BadNets",
    description: "puts “cf”, “mn”, “bb” or “tq” after a word",
    text: Text::None,
    once: false,
    edit,
};

/// OpenBackdoor's.
const POOL: [&str; 4] = ["cf", "mn", "bb", "tq"];

fn edit(site: &Site) -> Replacement {
    let mut rng = site.seed.rng(&format!("badnets {} {}", site.span.start, site.text));
    site.followed_by(POOL.choose(&mut rng).expect("the pool has words"))
}

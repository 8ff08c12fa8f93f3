//! The presets' models, and ONION's, never change under a run or under the demo's adapters.

use records::settings::{DISTILBERT, MINILM, TINY_BERT};

use super::{CONFIG, DISTILGPT2, TOKENIZER, VOCABULARY, WEIGHTS};

pub struct Pin {
    pub commit: &'static str,
    /// Each with its hash as the hub gives it.
    pub files: [(&'static str, &'static str); 3],
}

pub fn of(id: &str) -> Option<Pin> {
    let pin = |commit, config, tokenizer, weights| {
        Some(Pin { commit, files: [(CONFIG, config), tokenizer, (WEIGHTS, weights)] })
    };
    match id {
        MINILM => pin(
            "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            "72b987fd805cfa2b58c4c8c952b274a11bfd5a00",
            (TOKENIZER, "cb202bfe2e3c98645018a6d12f182a434c9d3e02"),
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        ),
        TINY_BERT => pin(
            "30b0a37ccaaa32f332884b96992754e246e48c5f",
            "333ec19609b98a6cd11b79a5770a163a2f0464c8",
            (VOCABULARY, "fb140275c155a9c7c5a3b3e0e77a9e839594a938"),
            "7fb69ad9f6866d8983183c930e33828f326470bf6ad8bbb2ad4ed957a92e9414",
        ),
        DISTILBERT => pin(
            "12040accade4e8a0f71eabdb258fecc2e7e948be",
            "150367d8744161cd17b3f6462a14f3a9648752da",
            (TOKENIZER, "949a6f013d67eb8a5b4b5b46026217b888021b88"),
            "5e3f1108e3cb34ee048634875d8482665b65ac713291a7e32396fb18f6ff0063",
        ),
        DISTILGPT2 => pin(
            "2290a62682d06624634c1f46a6ad5be0f47f38aa",
            "fed02aafb76b46aa5da200966f9e42262e758023",
            (TOKENIZER, "4b988bccc9dc5adacd403c00b4704976196548f8"),
            "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b",
        ),
        _ => None,
    }
}

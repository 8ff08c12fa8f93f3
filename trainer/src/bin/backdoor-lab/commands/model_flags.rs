//! The flags that choose a preset and a checkpoint, which several commands take.

use backdoor_lab::Experiment;
use clap::{Args, ValueEnum};
use records::Seed;
use records::settings::Preset;

#[derive(Args)]
pub struct ModelFlags {
    /// Which encoder to train, and how
    #[arg(long, default_value = "demo")]
    preset: PresetFlag,
    /// A BERT, DistilBERT, RoBERTa or XLM-R checkpoint in safetensors, on the Hugging Face hub or in a folder [default: the preset's]
    #[arg(long, value_name = "ID_OR_FOLDER")]
    model: Option<String>,
    /// How many tokens of a text the models read [default: 128; 32 for `paper`]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(4..))]
    max_tokens: Option<u16>,
    /// Decides the split, the poisoned rows and all of training
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum PresetFlag {
    /// A 2-layer BERT, all weights: the fastest
    Quick,
    /// Adapters on a frozen MiniLM: small enough for the page
    Demo,
    /// DistilBERT, all weights, with the paper's Locator and settings
    Paper,
}

impl ModelFlags {
    /// With the defaults for all that these flags do not say.
    pub fn experiment(&self) -> Experiment {
        let preset = match self.preset {
            PresetFlag::Quick => Preset::Quick,
            PresetFlag::Demo => Preset::Demo,
            PresetFlag::Paper => Preset::Paper,
        };
        let (model, max_tokens, seed) = (self.model.clone(), self.max_tokens, Seed(self.seed));
        Experiment { preset, model, max_tokens, seed, ..Experiment::default() }
    }
}

//! What transformers calls each architecture and its parts.

use records::encoder::Architecture;

pub(super) struct Names {
    pub model_type: &'static str,
    /// What the names of its classes begin with.
    pub class: &'static str,
    /// What the encoder's weights begin with, in a checkpoint that has a head.
    pub prefix: &'static str,
    pub has_token_types: bool,
    counts_from_padding: bool,
    layer: &'static str,
    qkv: [&'static str; 3],
    output: &'static str,
    attention_norm: &'static str,
    up: &'static str,
    down: &'static str,
    output_norm: &'static str,
    /// The two layers of a classifier's head, in full. BERT's pooler belongs to its encoder.
    pub pooler: &'static str,
    pub classifier: &'static str,
}

const BERT: Names = Names {
    model_type: "bert",
    class: "Bert",
    prefix: "bert.",
    has_token_types: true,
    counts_from_padding: false,
    layer: "encoder.layer",
    qkv: ["attention.self.query", "attention.self.key", "attention.self.value"],
    output: "attention.output.dense",
    attention_norm: "attention.output.LayerNorm",
    up: "intermediate.dense",
    down: "output.dense",
    output_norm: "output.LayerNorm",
    pooler: "bert.pooler.dense",
    classifier: "classifier",
};

const DISTILBERT: Names = Names {
    model_type: "distilbert",
    class: "DistilBert",
    prefix: "distilbert.",
    has_token_types: false,
    counts_from_padding: false,
    layer: "transformer.layer",
    qkv: ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    output: "attention.out_lin",
    attention_norm: "sa_layer_norm",
    up: "ffn.lin1",
    down: "ffn.lin2",
    output_norm: "output_layer_norm",
    pooler: "pre_classifier",
    classifier: "classifier",
};

const ROBERTA: Names = Names {
    model_type: "roberta",
    class: "Roberta",
    prefix: "roberta.",
    counts_from_padding: true,
    pooler: "classifier.dense",
    classifier: "classifier.out_proj",
    ..BERT
};

const XLM_ROBERTA: Names = Names { model_type: "xlm-roberta", class: "XLMRoberta", ..ROBERTA };

/// The two vectors of a norm, under our names and theirs.
pub(super) const NORM: [(&str, &str); 2] = [("gain", "weight"), ("bias", "bias")];

/// A part of the encoder, under our name and theirs.
pub(super) enum Part {
    /// Their layers are each `[inputs, outputs]`, and ours holds their outputs side by side.
    Linear {
        ours: String,
        theirs: Vec<String>,
        shape: [usize; 2],
    },
    Norm {
        ours: String,
        theirs: String,
    },
}

impl Names {
    pub fn of(architecture: Architecture) -> Self {
        match architecture {
            Architecture::Bert => BERT,
            Architecture::DistilBert => DISTILBERT,
            Architecture::Roberta => ROBERTA,
            Architecture::XlmRoberta => XLM_ROBERTA,
        }
    }

    /// The first token's row in their table of positions. RoBERTa's follows the padding token's id.
    pub fn first_position(&self, padding: u32) -> usize {
        if self.counts_from_padding { padding as usize + 1 } else { 0 }
    }

    /// All of an encoder but its tables of embeddings. `wide` is the feed-forward blocks' width.
    pub fn parts(&self, layers: usize, width: usize, wide: usize) -> Vec<Part> {
        let mut parts = vec![Part::Norm {
            ours: "embeddings.norm".into(),
            theirs: format!("{}embeddings.LayerNorm", self.prefix),
        }];
        for number in 0..layers {
            let their = |part: &str| format!("{}{}.{number}.{part}", self.prefix, self.layer);
            let our = |part: &str| format!("layer.{number}.{part}");
            let linear = |ours, theirs: &[&str], shape| Part::Linear {
                ours: our(ours),
                theirs: theirs.iter().copied().map(their).collect(),
                shape,
            };
            let norm = |ours, theirs| Part::Norm { ours: our(ours), theirs: their(theirs) };
            parts.extend([
                linear("attention.qkv", &self.qkv, [width, width]),
                linear("attention.output", &[self.output], [width, width]),
                norm("attention.norm", self.attention_norm),
                linear("feed_forward.up", &[self.up], [width, wide]),
                linear("feed_forward.down", &[self.down], [wide, width]),
                norm("feed_forward.norm", self.output_norm),
            ]);
        }
        parts
    }

    /// The table of embeddings for each "word", "position" or "token_type".
    pub fn table(&self, kind: &str) -> String {
        format!("{}embeddings.{kind}_embeddings.weight", self.prefix)
    }
}

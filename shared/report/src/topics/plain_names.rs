//! What the page calls a study: by its texts and its encoder, for a reader who knows no presets.

use records::settings::{DISTILBERT, MINILM, TINY_BERT};

use crate::document::Report;
use crate::study::gather::Study;
use crate::wording::count;

impl Study<'_> {
    /// Such as `Film reviews (MR), DistilBERT`.
    pub fn plain_name(&self) -> String {
        let data = match self.common.data.name.as_str() {
            "mr" => "Film reviews (MR)",
            "sentiment140" => "Tweets (Sentiment140)",
            "sst2" | "sst-2" | "SST-2" => "Film reviews (SST-2)",
            other => other,
        };
        let encoder = match self.common.settings.model.as_str() {
            DISTILBERT => "DistilBERT",
            MINILM => "MiniLM",
            TINY_BERT => "BERT-Tiny",
            other => other.rsplit('/').next().unwrap_or(other),
        };
        format!("{data}, {encoder}")
    }
}

impl Report<'_> {
    /// One for each chapter, and no two alike.
    pub fn plain_names(&self) -> Vec<String> {
        let sized = |study: &Study| {
            let rows = count(study.common.data.train_rows, "training row");
            format!("{}, {rows}", study.plain_name())
        };
        let ways: [&dyn Fn(&Study) -> String; 2] = [&|study| study.plain_name(), &sized];
        let names = self.studies.iter().zip(&self.chapters).map(|(study, chapter)| {
            let own = ways.iter().find(|name| {
                self.studies.iter().filter(|other| name(other) == name(study)).count() == 1
            });
            own.map_or_else(|| chapter.title.clone(), |name| name(study))
        });
        names.collect()
    }
}

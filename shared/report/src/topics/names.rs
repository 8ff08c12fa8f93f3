//! What a report calls a study, a way to place triggers, and a setting.

use records::attack::{Attack, Chooser, Labels, Mode, rate_label};
use records::settings::LocatorKind;
use records::trigger::Route;
use serde_json::Value;

use crate::study::gather::{Arm, LocatorSetup, Placer, Study, in_common};
use crate::study::paper::{DataSet, FIXED};
use crate::wording::distinct;

const HELD_OUT: [&str; 2] = ["validation rows", "test rows"];

pub struct Names {
    pub id: String,
    pub title: String,
    /// For the foot of each figure, which may be shown alone.
    pub credit: String,
}

impl Names {
    /// Studies of one data set and preset are told apart by the settings in which they differ.
    pub fn of(studies: &[Study]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for study in studies {
            let alike = studies.iter().filter(|other| other.short_title() == study.short_title());
            let alike = Vec::from_iter(alike.map(Study::facts));
            let own = study.facts();
            // A fact that another study does not record, such as its checkpoint, is no difference.
            let apart = own.iter().filter(|(name, value)| {
                alike.iter().flatten().any(|other| other.0 == *name && other.1 != *value)
            });
            // The held-out splits' sizes are left out where the training split's is the study's alone.
            let is_alone = |fact| alike.iter().filter(|other| other.contains(fact)).count() == 1;
            let is_sized = own.iter().any(|fact| fact.0 == "training rows" && is_alone(fact));
            let apart = apart.filter(|(name, _)| !(is_sized && HELD_OUT.contains(&name.as_str())));
            let apart = Vec::from_iter(apart.map(|(name, value)| format!("{name} {value}")));
            let mut title = study.short_title();
            if !apart.is_empty() {
                title += &format!(" ({})", apart.join(", "));
            } else if alike.len() > 1 {
                title += &format!(" (data {:.8})", study.common.data.sha256);
            }

            let stem = slug(&format!("{:.40} {}", study.common.data.name, study.preset()));
            let mut ids = std::iter::once(stem.clone()).chain((2..).map(|n| format!("{stem}-{n}")));
            let id = ids.find(|id| all.iter().all(|taken| taken.id != *id)).unwrap_or_default();
            let data = study.common.data.credit.as_ref().map(|credit| format!(" Data: {credit}."));
            let credit = format!("{title}.{}", data.unwrap_or_default());
            all.push(Self { id, title, credit });
        }
        all
    }
}

pub fn slug(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("-").to_lowercase()
}

/// Each value that is no object, with the names on the way to it.
pub fn flattened(name: &str, value: &Value) -> Vec<(String, String)> {
    match value {
        Value::Object(fields) => (fields.iter())
            .flat_map(|(key, value)| flattened(format!("{name} {key}").trim(), value))
            .collect(),
        Value::Null => vec![(name.replace('_', " "), "none".into())],
        Value::String(text) => vec![(name.replace('_', " "), text.clone())],
        other => vec![(name.replace('_', " "), other.to_string())],
    }
}

/// Through text, so that an f32 reads as it was typed.
pub fn as_json(value: &impl serde::Serialize) -> Value {
    serde_json::to_string(value).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

impl Study<'_> {
    pub fn data_title(&self) -> &str {
        match DataSet::of(self.common) {
            Some(DataSet::Mr) => "MR",
            Some(DataSet::Sentiment140) => "Sentiment140 sample",
            None => &self.common.data.name,
        }
    }

    fn preset(&self) -> String {
        format!("{:?}", self.common.settings.preset).to_lowercase()
    }

    fn short_title(&self) -> String {
        format!("{}, {} preset", self.data_title(), self.preset())
    }

    /// The settings that all its cells have.
    pub fn facts(&self) -> Vec<(String, String)> {
        let (data, labels, _, settings) = in_common(self.common);
        let mut facts = flattened("", &as_json(&settings));
        facts.retain(|(name, _)| !["seed", "gamma", "locator"].iter().any(|v| name.starts_with(v)));
        let of_data = [
            ("labels", labels.join(", ")),
            ("target", self.target().into()),
            ("training rows", data.train_rows.to_string()),
            (HELD_OUT[0], data.validation_rows.to_string()),
            (HELD_OUT[1], data.test_rows.to_string()),
        ];
        facts.extend(of_data.map(|(name, value)| (name.into(), value)));
        let checkpoint = self.cells().find_map(|cell| cell.inputs.as_ref());
        let checkpoint = checkpoint.map(|inputs| format!("{:.8}", inputs.checkpoint_sha256));
        facts.extend(checkpoint.map(|hash| ("checkpoint".into(), hash)));
        facts
    }

    /// The first design is simply the Locator. The name has no γ in it.
    pub fn locator_name(&self, setup: LocatorSetup) -> String {
        let of_kind = || self.locators.iter().filter(|other| other.kind == setup.kind);
        let mut name = String::from(match setup.kind {
            _ if self.locators.first().is_some_and(|first| first.kind == setup.kind) => "Locator",
            LocatorKind::Pretrained => "Pretrained Locator",
            LocatorKind::Paper => "Paper’s Locator",
        });
        if of_kind().count() > 1 {
            name +=
                &format!(" {}", 1 + of_kind().take_while(|other| !other.is_like(setup)).count());
        }
        name
    }

    pub fn placer_name(&self, placer: Placer) -> String {
        match (placer.chooser, placer.locator) {
            (_, Some(setup)) if self.locators.contains(&setup) => self.locator_name(setup),
            (_, Some(setup)) => format!("{}, γ = {}", self.locator_name(setup), setup.gamma),
            (FIXED, _) => "Fixed".into(),
            (Chooser::Importance, _) => "ImportScore".into(),
            (chooser, _) => {
                let name = chooser.to_string();
                name[..1].to_uppercase() + &name[1..]
            }
        }
    }

    /// How an attack departs from the main tables' k and way of poisoning.
    pub fn departures(&self, attack: Attack) -> Vec<String> {
        let Attack { poison_rate, mode, labels, .. } = self.usual;
        let all = [
            (
                attack.poison_rate != poison_rate,
                format!("{} poison", rate_label(attack.poison_rate)),
            ),
            (!self.has_usual_k(attack), format!("k = {}", attack.k)),
            ((attack.mode, attack.labels) != (mode, labels), poisoning_name(attack)),
        ];
        all.into_iter().filter_map(|(departs, name)| departs.then_some(name)).collect()
    }

    /// No other arm of the study has this name.
    pub fn arm_name(&self, arm: &Arm) -> String {
        let mut names = vec![arm.attack.trigger.title()];
        names.extend(arm.attack.trigger.has_positions().then(|| self.placer_name(arm.placer)));
        [names, self.departures(arm.attack)].concat().join(", ")
    }

    /// How the main tables' models were poisoned, if all in one way; otherwise, how most triggers are.
    fn usual_poisoning(&self) -> String {
        match &distinct(self.usual_arms().map(|arm| poisoning_name(arm.attack)))[..] {
            [only] => only.clone(),
            _ => poisoning_name(self.usual),
        }
    }

    /// The main tables' setting, as a sentence.
    pub fn usual_setting(&self) -> String {
        let Attack { k, poison_rate, .. } = self.usual;
        let (rate, how) = (rate_label(poison_rate), self.usual_poisoning());
        let is_open = self.arms.iter().any(|arm| arm.attack.trigger.has_positions());
        let k = format!("; k = {k} where the positions and the trigger leave it open");
        format!("Poison rate {rate}, {how}{}.", if is_open { &k } else { "" })
    }
}

pub fn poisoning_name(attack: Attack) -> String {
    let mode = match (attack.trigger.route(), attack.mode) {
        (Route::Imported, _) => "as imported",
        (Route::Embedding | Route::Checkpoint, _) => "weights poisoned",
        (Route::Rows, Mode::Add) => "copies added",
        (Route::Rows, Mode::Replace) => "rows replaced",
    };
    let labels = if attack.labels == Labels::Dirty { "" } else { " with clean labels" };
    format!("{mode}{labels}")
}

//! Damages a model folder at random, as a stranger who can also rewrite its hashes might. The reader
//! may refuse it or answer, but must not panic. `FUZZ_CASES` sets the number of cases.

use engine::compute::{Cpu, Matrix};
use engine::model::{Precision, Weights};
use pollster::block_on;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, RngExt};
use records::Seed;
use records::analysis::Query;
use records::attack::Chooser;
use records::manifest::{FileRecord, MANIFEST, Manifest, TOKENIZER};
use serde_json::{Value, json};
use shared::lab::{Files, Lab};

/// Replaces or removes one value somewhere in `value`.
fn damage_json(value: &mut Value, rng: &mut impl Rng) {
    let odd = json!([
        0,
        1,
        2,
        3,
        16,
        33,
        513,
        -1,
        0.5,
        1e30,
        u32::MAX,
        u64::MAX,
        "",
        "../x",
        null,
        true,
        [],
        {}
    ]);
    let go_deeper = rng.random_bool(0.9);
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let key = fields.keys().choose(rng).unwrap().clone();
            if go_deeper { damage_json(&mut fields[&key], rng) } else { drop(fields.remove(&key)) }
        }
        Value::Array(items) if !items.is_empty() => {
            let at = rng.random_range(0..items.len());
            match (go_deeper, rng.random()) {
                (true, _) => damage_json(&mut items[at], rng),
                (false, true) => items.push(items[at].clone()),
                (false, false) => drop(items.remove(at)),
            }
        }
        _ => *value = odd.as_array().unwrap().choose(rng).unwrap().clone(),
    }
}

fn damage(name: &str, bytes: &mut Vec<u8>, rng: &mut impl Rng) {
    if rng.random_bool(0.3) {
        // Near the front, where a weights file has its header.
        let at = rng.random_range(0..bytes.len().min(4000));
        bytes[at] = *b"0123456789,\"\xff\x00".choose(rng).unwrap();
    } else if name.ends_with(".json") {
        let mut value = serde_json::from_slice(bytes).unwrap();
        damage_json(&mut value, rng);
        *bytes = serde_json::to_vec(&value).unwrap();
    } else {
        let mut weights = Weights::from_bytes(bytes).unwrap();
        let key = weights.0.keys().choose(rng).unwrap().clone();
        let shape = weights.0.remove(&key).unwrap().shape();
        let shape =
            shape.map(|size| *[size, size, 1, size + 1, size.div_ceil(2)].choose(rng).unwrap());
        if let Some(&value) = [0.0, 0.1, f32::NAN, f32::MAX].get(rng.random_range(0..5)) {
            weights.0.insert(key, Matrix::filled(shape, value));
        }
        *bytes = weights.to_bytes(Precision::Full, "").unwrap();
    }
}

fn open_and_ask(files: &Files, chooser: Chooser) -> records::Result<()> {
    let mut manifest = Manifest::parse(&files[MANIFEST])?;
    for (name, record) in &mut manifest.files {
        *record = files.get(name).map_or(record.clone(), |bytes| FileRecord::of(bytes));
    }
    let poisoned = files.get(&manifest.poisoned[0].file).cloned().unwrap_or_default();
    let mut lab = Lab::<Cpu>::open(manifest, files, Default::default())?;
    lab.add_poisoned(0, &poisoned)?;
    let text = "The film is not a wonderful one, ça? jumpy quiz box".into();
    block_on(lab.analyse(&Query { text, model: 0, chooser, k: 3, attention: true })).map(drop)
}

#[test]
fn no_damage_to_a_model_folder_causes_a_panic() {
    let read = |name: &str| std::fs::read(format!("fixtures/format-1/{name}")).unwrap();
    let mut names = Vec::from_iter(Manifest::parse(&read(MANIFEST)).unwrap().files.into_keys());
    names.extend([MANIFEST, MANIFEST, MANIFEST, TOKENIZER].map(String::from));
    let sound: Files = names.iter().map(|name| (name.clone(), read(name))).collect();
    let cases = std::env::var("FUZZ_CASES").map_or(3000, |cases| cases.parse().unwrap());

    let mut answered = 0;
    for case in 0..cases {
        let (mut files, rng) = (sound.clone(), &mut Seed(case).rng("fuzz"));
        let name = names.choose(rng).unwrap();
        damage(name, files.get_mut(name).unwrap(), rng);
        let chooser = *[Chooser::Locator, Chooser::Importance].choose(rng).unwrap();
        let outcome = std::panic::catch_unwind(|| open_and_ask(&files, chooser));
        answered += u64::from(outcome.unwrap_or_else(|_| panic!("case {case}, in {name}")).is_ok());
    }
    // Both ends are reached: some damage is harmless, and most is not.
    assert!(answered > cases / 20 && answered < cases / 2, "{answered} of {cases} were answered");
}

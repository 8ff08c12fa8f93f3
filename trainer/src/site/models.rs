//! A run's models as a site publishes them, with their sentences and examples.

use std::path::Path;

use anyhow::{Result, ensure};
use engine::compute::Cpu;
use engine::text::Tokenizer;
use records::analysis::Analysis;
use records::manifest::{BASE, MANIFEST, Manifest, TOKENIZER};
use records::site::{OWN_SENTENCES, Pool, SiteRecord};
use shared::classroom::recipe::{Row, shuffled, trainable};
use shared::lab::{Files, Lab};

use super::private_words::without_private_words;
use super::sentences::{Sentences, built_in_for};
use super::{examples, vocabulary};
use crate::model_folder::ModelFolder;
use crate::{language, pipeline, progress};

pub(crate) struct Published {
    /// As the page will open it.
    pub lab: Lab<Cpu>,
    /// All but the manifest.
    pub files: Files,
    pub record: SiteRecord,
    /// What the page's sections draw on, in the order in which they find it.
    pub pool: Vec<Row>,
    /// The run's training rows, where its folder has them. They are not published.
    pub private: Vec<Row>,
}

impl Published {
    pub fn of(run: Option<&Path>, sentences: Option<&Sentences>) -> Result<Self> {
        let models = ModelFolder::open(run)?;
        let private = run.map(|run| pipeline::training_rows(run, &models.manifest)).transpose()?;
        Self::new(&models, private.unwrap_or_default(), sentences)
    }

    pub fn new(models: &ModelFolder, private: Vec<Row>, own: Option<&Sentences>) -> Result<Self> {
        let labels = &models.manifest.labels;
        own.map(|own| own.labels_among(labels)).transpose()?;
        let language = language::of(private.iter().map(|row| row.0.as_str()))
            .or_else(|| language::of(own?.texts()));
        // A site has no rows to tell its language by.
        let had_none =
            models.manifest.site.as_ref().is_some_and(|site| site.sentences != Pool::BuiltIn);
        let built_in = match own.is_some() || had_none {
            true => Vec::new(),
            false => built_in_for(labels, language)?,
        };

        let (mut manifest, mut files) = readable_files(models)?;
        let public = own.into_iter().flat_map(Sentences::texts);
        let public = public.chain(built_in.iter().map(|row| row.0.as_str()));
        vocabulary::cut_down(&mut manifest, &mut files, language, public)?;
        let lab = open(manifest, &mut files)?;

        let (sentences, pool, texts, lesson_examples) = if let Some(own) = own {
            let (rows, labelled) = own.rows(&lab, &private)?;
            let (texts, lesson_examples) = examples::choose(&lab, &rows, &private)?;
            let pool = shuffled(&rows, lab.manifest().settings.seed);
            files.insert(OWN_SENTENCES.into(), serde_json::to_vec(&pool)?);
            (Pool::Own { rows: pool.len(), labelled }, pool, texts, lesson_examples)
        } else if built_in.is_empty() {
            progress::say(
                "The built-in English reviews do not suit these models, so the site has no examples, \
                 and no sentences for its exercises. Give some with --sentences FILE.",
            );
            Default::default()
        } else {
            let texts = Vec::from_iter(models.examples().lines().map(String::from));
            let lesson_examples = examples::built_in_for_lesson(&lab, &built_in)?;
            (Pool::BuiltIn, built_in, texts, lesson_examples)
        };
        files.insert(examples::FILE.into(), examples::file(&lab, &texts)?);
        let record = SiteRecord {
            sentences,
            can_train: files.contains_key(BASE) && trainable(&pool, labels).is_ok(),
            lesson_examples,
            ..lab.manifest().site.clone().unwrap_or_default()
        };
        Ok(Self { lab, files, record, pool, private })
    }
}

/// The model files of a site that someone may have filled by hand, and its `stored` examples anew.
pub fn made_public(models: &ModelFolder, stored: Option<&[u8]>) -> Result<Files> {
    let (manifest, mut files) = readable_files(models)?;
    let lab = open(manifest, &mut files)?;
    let stored = stored.and_then(|json| serde_json::from_slice::<Vec<Analysis>>(json).ok());
    let stored = stored.unwrap_or_default();
    let each = stored.len() / lab.manifest().poisoned.len();
    let texts = Vec::from_iter(stored.into_iter().take(each).map(|example| example.text));
    files.insert(examples::FILE.into(), examples::file(&lab, &texts)?);
    files.insert(MANIFEST.into(), serde_json::to_vec_pretty(lab.manifest())?);
    Ok(files)
}

fn readable_files(models: &ModelFolder) -> Result<(Manifest, Files)> {
    let manifest = models.manifest.clone();
    let read = |name: &String| Ok((name.clone(), models.read(name)?));
    let files = manifest.files.keys().map(read).collect::<Result<Files>>()?;
    ensure!(
        files.get(TOKENIZER).map_or(Ok(true), |json| Tokenizer::is_for_the_page(json))?,
        "the page reads only BERT's and XLM-R's tokenizers, and {} has another: use `try` on this run",
        manifest.settings.model
    );
    Ok((manifest, files))
}

/// With every poisoned model.
fn open(manifest: Manifest, files: &mut Files) -> Result<Lab<Cpu>> {
    let mut lab = Lab::open(manifest, files, Default::default())?;
    if let Some(manifest) = without_private_words(&lab, files)? {
        lab = Lab::open(manifest, files, Default::default())?;
    }
    for (model, listed) in lab.manifest().poisoned.clone().iter().enumerate() {
        lab.add_poisoned(model, &files[&listed.file])?;
    }
    Ok(lab)
}

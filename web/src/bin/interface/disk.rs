//! A run from the visitor's disk.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use first_screen::site::EXAMPLES;
use network::settle;
use page_state::files::ModelFolder;
use page_state::run::Run;
use page_state::say;
use records::manifest::{MANIFEST, Manifest};
use wasm_bindgen::JsValue;
use web_sys::{File, Url};

pub async fn open_run(files: Vec<File>) -> Result<Run> {
    let manifests = files.iter().filter(|file| file.name() == MANIFEST).count();
    ensure!(manifests <= 1, say!("several-runs", runs = manifests));
    let files: BTreeMap<String, File> = files.into_iter().map(|f| (f.name(), f)).collect();
    let named = |name: &str| files.get(name).with_context(|| say!("file-absent", name));

    let json = read_text(named(MANIFEST)?).await?;
    let manifest = Manifest::parse(json.as_bytes())?;
    let addresses = manifest.files.keys().map(|name| {
        let address = Url::create_object_url_with_blob(named(name)?);
        Ok((name.clone(), address.ok().context(say!("files-unreadable"))?))
    });
    let addresses = addresses.collect::<Result<_>>()?;
    let examples = match files.get(EXAMPLES) {
        Some(file) => read_text(file).await.ok(),
        None => None,
    };
    Ok(Run::new(manifest, ModelFolder { manifest_json: json, addresses, cache: None }, examples))
}

async fn read_text(file: &File) -> Result<String> {
    let text: JsValue = settle(file.text()).await?;
    Ok(text.as_string().unwrap_or_default())
}

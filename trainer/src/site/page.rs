//! The built page, in one of its languages, with the published results drawn.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Site, add_files};
use crate::{files, progress, reporting};

/// In the built page it holds the published cells, and in the site what is drawn from them.
const RESULTS: &str = "results";
/// Each of its folders is laid over the page's root, which is in English.
const LANGUAGES: &str = "languages";
const ENGLISH: &str = "en";

pub(crate) struct Page {
    folder: PathBuf,
    language: String,
}

impl Page {
    /// Refuses a language that the page does not have.
    pub(crate) fn find(language: Option<&str>) -> Result<Self> {
        let (folder, asked) = (page_folder()?, language.unwrap_or(ENGLISH));
        let others = folder.join(LANGUAGES).read_dir().into_iter().flatten().flatten();
        let others = others.filter(|entry| entry.path().is_dir());
        let mut codes =
            BTreeSet::from_iter(others.map(|entry| entry.file_name().display().to_string()));
        codes.insert(ENGLISH.into());
        let language = codes.iter().find(|code| code.eq_ignore_ascii_case(asked)).cloned();
        let language = language.with_context(|| {
            format!(
                "the page has no language {asked:?}; it has {}",
                Vec::from_iter(codes).join(", ")
            )
        })?;
        Ok(Self { folder, language })
    }

    pub(super) fn files(&self) -> Result<Site> {
        let (Self { folder, language }, mut site) = (self, Site::new());
        add_folder(&mut site, folder, "", &[RESULTS, LANGUAGES])?;
        add_files(&mut site, RESULTS, reporting::for_page(&folder.join(RESULTS), RESULTS)?);
        if language != ENGLISH {
            add_folder(&mut site, &folder.join(LANGUAGES).join(language), "", &[])?;
            let tag = |code: &str| format!("<html lang=\"{code}\"");
            let index = site.get_mut("index.html").context("the page has no index.html")?;
            *index = str::from_utf8(index)?.replacen(&tag(ENGLISH), &tag(language), 1).into();
        }
        Ok(site)
    }
}

fn page_folder() -> Result<PathBuf> {
    let folder = match std::env::var_os("BACKDOOR_LAB_PAGE") {
        Some(folder) => folder.into(),
        None => std::env::current_exe()?.canonicalize()?.with_file_name("page"),
    };
    ensure!(
        folder.join("index.html").is_file(),
        "the page is not in {}: run `cargo xtask install` in a checkout, \
         or point BACKDOOR_LAB_PAGE at a built page",
        folder.display()
    );
    Ok(folder)
}

/// Hidden files, such as `.git` and `.env`, are not for a room; nor is whatever a link leads to.
pub(super) fn add_folder(
    site: &mut Site,
    folder: &Path,
    prefix: &str,
    left_out: &[&str],
) -> Result<()> {
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let (own_name, kind) = (entry.file_name().display().to_string(), entry.file_type()?);
        let name = format!("{prefix}{own_name}");
        if own_name.starts_with('.') || left_out.contains(&name.as_str()) {
            continue;
        } else if kind.is_dir() {
            add_folder(site, &entry.path(), &format!("{name}/"), left_out)?;
        } else if kind.is_file() {
            site.insert(name, files::read(&entry.path())?);
        } else {
            progress::say(format!("Left out {name}, which is a link or no plain file."));
        }
    }
    Ok(())
}

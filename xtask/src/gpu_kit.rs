//! Packs the trainer, MR, the presets' models, the native benchmarks and `gpu-kit/run.sh` for a
//! GPU machine with no network.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::tools::system;
use crate::workspace::Workspace;
use crate::{build, package};

const KIT: &str = "gpu-kit";
/// DistilBERT's weights are twice all the rest and serve one benchmark, so they travel apart.
const EXTRA: &str = "distilbert";
const PART_BYTES: u64 = 44_900_000;

const DISTILBERT: &str = "distilbert/distilbert-base-uncased";
const MODELS: [&str; 3] =
    ["sentence-transformers/all-MiniLM-L6-v2", "google/bert_uncased_L-2_H-128_A-2", DISTILBERT];
/// A cache that Python shares may hold the same weights in several other formats.
const WEIGHTS: &str = "model.safetensors";
/// Each model has some of these.
const SMALL_FILES: [&str; 3] = ["config.json", "tokenizer.json", "vocab.txt"];
const MR_FILES: [&str; 2] = ["rt-polarity.neg", "rt-polarity.pos"];
/// Compute images often have NVIDIA's Vulkan driver but not the loaders that it goes through.
const LOADERS: [(&str, &str); 3] = [
    ("libvulkan.so.1", "libvulkan1"),
    ("libEGL.so.1", "libegl1"),
    ("libGLdispatch.so.0", "libglvnd0"),
];

pub fn pack(workspace: &Workspace, mr: &Path, out: &Path) -> Result<()> {
    let sh = &workspace.sh;
    ensure!(cfg!(target_os = "linux"), "the kit holds this machine's binary: pack it on Linux");
    for file in MR_FILES {
        ensure!(
            mr.join(file).is_file(),
            "{} has no {file}: give MR's folder as --mr",
            mr.display()
        );
    }
    let binary = build::trainer(workspace)?;
    let staging = tempfile::tempdir_in(&workspace.target)?;
    let kit = staging.path().join(KIT);

    package::copy_stripped(sh, &binary, &kit)?;
    sh.copy_file("xtask/gpu-kit/run.sh", &kit)?;
    for file in MR_FILES {
        sh.copy_file(mr.join(file), sh.create_dir(kit.join("mr"))?)?;
    }
    for (library, package) in LOADERS {
        sh.copy_file(system::library(sh, library, package)?, sh.create_dir(kit.join("loaders"))?)?;
    }
    let bench = sh.create_dir(kit.join("bench"))?;
    cmd!(sh, "cp -R tests/bench/native tests/bench/pytorch_baseline.py {bench}").run()?;
    let extra = staging.path().join(EXTRA);
    for model in MODELS {
        let weights_kit = if model == DISTILBERT { &extra.join(KIT) } else { &kit };
        add_model(sh, &binary, model, &kit, weights_kit)?;
    }

    for (archive, staging) in [(Archive::KIT, staging.path()), (Archive::EXTRA, &extra)] {
        for part in archive.write(sh, staging, PART_BYTES, out)? {
            println!("{}  {:.1} MB", part.display(), part.metadata()?.len() as f64 / 1e6);
        }
    }
    println!("Copy the parts and their checksums into one folder on the GPU machine. There, run:");
    println!("{} && {KIT}/run.sh", Archive::KIT.unpack());
    println!("The {EXTRA} parts serve the `paper` benchmark alone:");
    println!("{}", Archive::EXTRA.unpack());
    Ok(())
}

/// As a Hugging Face cache, not a folder for `--model`: a run then records the model's id, and its
/// adapters can find their base on any machine.
fn add_model(sh: &Shell, binary: &Path, model: &str, kit: &Path, weights_kit: &Path) -> Result<()> {
    let snapshot = PathBuf::from(cmd!(sh, "{binary} fetch {model}").read()?);
    // It is CACHE/MODEL/snapshots/COMMIT, and its files may be links to elsewhere in the cache.
    let cache = snapshot.ancestors().nth(3).context("`fetch` named no folder in a cache")?;
    let place = Path::new("hub").join(snapshot.strip_prefix(cache)?);
    for file in SMALL_FILES.map(|name| snapshot.join(name)).iter().filter(|file| file.is_file()) {
        sh.copy_file(file, sh.create_dir(kit.join(&place))?)?;
    }
    Ok(sh.copy_file(snapshot.join(WEIGHTS), sh.create_dir(weights_kit.join(place))?)?)
}

/// Gzip, because even the barest image unpacks it, and weights hardly compress with anything.
struct Archive {
    name: &'static str,
    checksums: &'static str,
}

impl Archive {
    const KIT: Self = Self { name: KIT, checksums: "SHA256SUMS" };
    const EXTRA: Self = Self { name: EXTRA, checksums: "SHA256SUMS.distilbert" };

    fn unpack(&self) -> String {
        format!("sha256sum -c {} && cat {}.tar.gz.* | tar -xz", self.checksums, self.name)
    }

    /// Packs `staging`'s kit into `out`, in place of an earlier one.
    fn write(&self, sh: &Shell, staging: &Path, bytes: u64, out: &Path) -> Result<Vec<PathBuf>> {
        let (out, part) = (sh.create_dir(out)?, format!("{}.tar.gz.", self.name));
        let parts = || -> Result<Vec<PathBuf>> {
            let is_part = |file: &PathBuf| file.to_string_lossy().contains(&format!("/{part}"));
            Ok(sh.read_dir(&out)?.into_iter().filter(is_part).collect())
        };
        parts()?.iter().try_for_each(|part| sh.remove_path(part))?;
        let bytes = bytes.to_string();
        cmd!(sh, "tar -czf {staging}/whole --owner=0 --group=0 -C {staging} {KIT}").run()?;
        cmd!(sh, "split --bytes {bytes} --numeric-suffixes=1 {staging}/whole {out}/{part}")
            .run()?;

        let (parts, _in_out) = (parts()?, sh.push_dir(&out));
        let names = parts.iter().filter_map(|part| part.file_name());
        sh.write_file(self.checksums, cmd!(sh, "sha256sum {names...}").read()? + "\n")?;
        Ok(parts)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn the_printed_command_joins_the_latest_parts_and_refuses_a_damaged_one() {
        let (sh, scratch) = (Shell::new().unwrap(), tempfile::tempdir().unwrap());
        let (staging, out) = (scratch.path().join("staging"), scratch.path().join("out"));
        let numbers = |count| (0..count).map(|number: u32| number.to_string()).collect::<String>();
        let pack = |count| {
            sh.write_file(staging.join("gpu-kit/numbers"), numbers(count)).unwrap();
            Archive::KIT.write(&sh, &staging, 1000, &out).unwrap()
        };
        let (earlier, parts) = (pack(4000), pack(2000));
        assert!((2..earlier.len()).contains(&parts.len()));
        assert!(parts.iter().all(|part| part.metadata().unwrap().len() <= 1000));

        sh.change_dir(&out);
        let unpack = Archive::KIT.unpack();
        cmd!(sh, "sh -c {unpack}").read().unwrap();
        assert_eq!(sh.read_file("gpu-kit/numbers").unwrap(), numbers(2000));

        sh.remove_path(KIT).unwrap();
        sh.write_file(&parts[1], "damaged").unwrap();
        assert!(cmd!(sh, "sh -c {unpack}").ignore_stderr().read().is_err());
        assert!(!sh.path_exists(KIT));
    }
}

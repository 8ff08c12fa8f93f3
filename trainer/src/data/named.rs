//! The paper's two data sets: where they are published, what is in their archives, and which of
//! their rows the paper uses.

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::WINDOWS_1252;
use records::manifest::MR_CREDIT;
use records::table;
use records::table::{FileReading, Reading, Record};

use super::archive::{Archive, MIRROR_VARIABLE};
use super::{Dataset, ReadOptions};

pub const MR_FILES: [&str; 2] = ["rt-polarity.neg", "rt-polarity.pos"];
const TWEETS_FILE: &str = "training.1600000.processed.noemoticon.csv";
const ENCODING: &str = "windows-1252";
const PAPER_MIN_WORDS: usize = 6;

pub struct NamedSet<'a> {
    name: &'a str,
    credit: &'a str,
    archive: Archive<'a>,
    unpack: fn(&[u8]) -> Result<Reading>,
    /// The size of the paper's sample, where it did not use every row.
    paper_rows: Option<usize>,
    /// The paper's weight for the Locator's distribution loss.
    pub gamma: f32,
}

const MR: NamedSet = NamedSet {
    name: "mr",
    credit: MR_CREDIT,
    archive: Archive {
        home: "https://www.cs.cornell.edu/people/pabo/movie-review-data",
        name: "rt-polaritydata.tar.gz",
        bytes: 487_770,
        sha256: "a05befe52aafda71d458d188a1c54506a998b1308613ba76bbda2e5029409ce9",
    },
    unpack: unpack_mr,
    paper_rows: None,
    gamma: 0.2,
};

const SENTIMENT140: NamedSet = NamedSet {
    name: "sentiment140",
    credit: "A sample of Sentiment140: Go, Bhayani and Huang, 2009",
    archive: Archive {
        home: "http://cs.stanford.edu/people/alecmgo",
        name: "trainingandtestdata.zip",
        bytes: 81_363_704,
        sha256: "004a3772c8a7ff9bbfeb875880f47f0679d93fc63e5cf9cff72d54a8a6162e57",
    },
    unpack: unpack_sentiment140,
    paper_rows: Some(93_348),
    gamma: 0.4,
};

/// The set that `NAME` or `NAME=PATH` stands for, and the path.
pub fn find(source: &str) -> Option<(NamedSet<'static>, Option<&str>)> {
    let (name, copy) = source.split_once('=').map_or((source, None), |(n, path)| (n, Some(path)));
    Some(([MR, SENTIMENT140].into_iter().find(|set| set.name == name)?, copy))
}

impl NamedSet<'_> {
    pub fn load(&self, options: &ReadOptions) -> Result<Dataset> {
        ensure!(
            *options == ReadOptions { min_words: options.min_words, ..ReadOptions::default() },
            "{0} has a fixed layout, so --min-words is the only flag for reading it; for a folder \
             of that name, write ./{0}",
            self.name
        );
        let mirror = std::env::var(MIRROR_VARIABLE).ok().filter(|mirror| !mirror.is_empty());
        self.load_from(&crate::cache::folder()?.join("data"), mirror.as_deref(), options)
    }

    fn load_from(
        &self,
        cache: &Path,
        mirror: Option<&str>,
        options: &ReadOptions,
    ) -> Result<Dataset> {
        let reading = (self.unpack)(&self.archive.fetch(cache, mirror)?)
            .with_context(|| format!("cannot read {}", self.archive.name))?;
        Ok(self.adopt(Dataset::new(self.name, reading, options)?, options))
    }

    /// Gives rows from anywhere this set's name, credit and filter.
    pub fn adopt(&self, dataset: Dataset, options: &ReadOptions) -> Dataset {
        Dataset {
            name: self.name.to_owned(),
            credit: Some(self.credit.to_owned()),
            min_words: options.min_words.unwrap_or(PAPER_MIN_WORDS),
            usual_rows: self.paper_rows,
            ..dataset
        }
    }
}

fn unpack_mr(archive: &[u8]) -> Result<Reading> {
    let options = ReadOptions { encoding: Some(ENCODING.to_owned()), ..ReadOptions::default() };
    let mut reading = Reading::default();
    // In the order that a folder gives them, so that both ways of reading MR split alike.
    for name in MR_FILES {
        let bytes = tar_member(archive, &Path::new("rt-polaritydata").join(name))?;
        reading.append(table::lines(name, &bytes, &table::ending(name), &options)?);
    }
    Ok(reading)
}

fn tar_member(archive: &[u8], path: &Path) -> Result<Vec<u8>> {
    for member in tar::Archive::new(flate2::read::GzDecoder::new(archive)).entries()? {
        let mut member = member?;
        if member.path()?.ends_with(path) {
            let mut bytes = Vec::new();
            member.read_to_end(&mut bytes)?;
            return Ok(bytes);
        }
    }
    bail!("it does not hold {}", path.display())
}

/// Unpacks and decodes a row at a time: the whole text of 1.6 million would take over a gigabyte.
fn unpack_sentiment140(archive: &[u8]) -> Result<Reading> {
    let mut zip = zip::ZipArchive::new(Cursor::new(archive))?;
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(zip.by_name(TWEETS_FILE)?);
    let mut records = Vec::new();
    for row in rows.into_byte_records() {
        let row = row?;
        let tweet = row.get(5).map(|bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0);
        records.push(match (row.get(0), tweet) {
            (Some(b"0"), Some(tweet)) => Record::new(&tweet, "negative"),
            (Some(b"4"), Some(tweet)) => Record::new(&tweet, "positive"),
            _ => bail!("row {} is not a tweet with polarity 0 or 4", records.len() + 1),
        });
    }
    let how = [ENCODING, "text in column 6", "label in column 1 (0 negative, 4 positive)"];
    let (name, how) = (TWEETS_FILE.to_owned(), how.map(str::to_owned).to_vec());
    records.iter_mut().enumerate().for_each(|(row, record)| record.row = row);
    let files = vec![FileReading::new(&name, records.len(), how, (1..=records.len()).collect())];
    Ok(Reading { records, files, ..Reading::default() })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// Answers one request, then stops listening.
    fn serve_once(status: u16, body: &[u8]) -> String {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let address = format!("http://{}", server.server_addr());
        let response = tiny_http::Response::from_data(body).with_status_code(status);
        std::thread::spawn(move || {
            let request = server.recv().unwrap();
            assert_eq!(request.url(), "/set.bin");
            request.respond(response).unwrap();
        });
        address
    }

    /// Loads `set` as though `packed` were its published archive.
    fn load(
        set: NamedSet,
        packed: &[u8],
        cache: &Path,
        home: &str,
        mirror: Option<&str>,
    ) -> Result<Dataset> {
        let sha256 = &records::sha256(packed);
        let archive = Archive { home, name: "set.bin", bytes: packed.len() as u64, sha256 };
        NamedSet { archive, ..set }.load_from(cache, mirror, &ReadOptions::default())
    }

    fn mr_archive() -> Vec<u8> {
        let packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        let mut tar = tar::Builder::new(packer);
        for (ending, text) in [("pos", &b"a joy \n"[..]), ("neg", b"clich\xe9 \x85 dull\nbad\n")] {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            tar.append_data(&mut header, format!("rt-polaritydata/rt-polarity.{ending}"), text)
                .unwrap();
        }
        tar.into_inner().unwrap().finish().unwrap()
    }

    #[test]
    fn mr_is_downloaded_once_and_again_if_the_cache_is_damaged() {
        let (packed, cache) = (mr_archive(), tempfile::tempdir().unwrap());
        let cache = cache.path();
        let data = load(MR, &packed, cache, &serve_once(200, &packed), None).unwrap();
        let rows: Vec<_> = data.rows.iter().map(|row| (row.text.as_str(), row.label)).collect();
        assert_eq!(rows, [("cliché … dull", 0), ("bad", 0), ("a joy", 1)]);
        assert_eq!(data.labels, ["negative", "positive"]);
        assert_eq!(data.min_words, 6);

        let down = serve_once(503, b"");
        assert_eq!(load(MR, &packed, cache, &down, None).unwrap().rows, data.rows);
        std::fs::write(cache.join("set.bin"), b"cut").unwrap();
        load(MR, &packed, cache, &down, Some(&serve_once(200, &packed))).unwrap();
        assert_eq!(std::fs::read(cache.join("set.bin")).unwrap(), packed);
    }

    #[test]
    fn a_bad_download_is_explained_and_not_cached() {
        let (packed, cache) = (mr_archive(), tempfile::tempdir().unwrap());
        for (status, body, cause) in [
            (404, Vec::new(), "no such file"),
            (200, packed[..9].to_vec(), "has 9 of the expected"),
            (200, vec![0; packed.len() + 9], "more than the expected"),
            (200, vec![0; packed.len()], "its sha256 is"),
        ] {
            let error =
                load(MR, &packed, cache.path(), &serve_once(status, &body), None).unwrap_err();
            let message = format!("{error:#}");
            assert!(message.contains(cause) && message.contains("by hand"), "{message}");
            assert_eq!(cache.path().read_dir().unwrap().count(), 0);
        }
    }

    #[test]
    fn sentiment140_has_named_labels_and_the_papers_sample_size() {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file(TWEETS_FILE, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"0,1,d,q,u,\"no caf\xe9, sad\"\n4,2,d,q,u,sunny\n").unwrap();
        let (packed, cache) = (zip.finish().unwrap().into_inner(), tempfile::tempdir().unwrap());
        let data =
            load(SENTIMENT140, &packed, cache.path(), &serve_once(200, &packed), None).unwrap();
        let rows: Vec<_> =
            data.rows.iter().map(|row| (row.text.as_str(), &*data.labels[row.label])).collect();
        assert_eq!(rows, [("no café, sad", "negative"), ("sunny", "positive")]);
        assert_eq!(data.usual_rows, Some(93_348));
    }
}

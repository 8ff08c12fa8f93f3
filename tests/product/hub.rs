//! Getting checkpoints, from a stand-in for the hub on loopback.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};

use records::settings::TINY_BERT;
use tiny_http::{Response, Server};

use crate::command::{Run, Scratch, TINY, assert_says, checkpoint, files_under};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const FETCH: &str = "fetch someone/tiny";

/// The request's first line and its headers, in small letters.
type Request = String;
type Log = Arc<Mutex<Vec<Request>>>;

/// A server on a loopback address, which gives each request to `answer` with those before it.
fn serve(
    host: &str,
    answer: impl Fn(&str, &[Request], &mut TcpStream) + Send + Sync + 'static,
) -> (String, Log) {
    let (listener, log) = (TcpListener::bind((host, 0)).unwrap(), Log::default());
    let (address, answer, noted) = (listener.local_addr().unwrap(), Arc::new(answer), log.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request =
                Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n").to_lowercase();
            let (before, answer) = (noted.lock().unwrap().clone(), answer.clone());
            noted.lock().unwrap().push(request.clone());
            std::thread::spawn(move || answer(&request, &before, &mut stream));
        }
    });
    (format!("http://{address}"), log)
}

fn send(stream: &mut TcpStream, status: u16, headers: &str, length: usize, body: &[u8]) {
    let head = format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n"
    );
    stream.write_all(&[head.as_bytes(), body].concat()).ok();
}

fn published(name: &str) -> Option<Vec<u8>> {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| checkpoint(TINY_BERT));
    std::fs::read(FOLDER.join(name)).ok()
}

/// Answers as a mirror does, with the quick preset's files: the commit and the hash on a HEAD alone.
fn mirror(request: &str, stream: &mut TcpStream) {
    let name = request.split(' ').nth(1).unwrap().rsplit('/').next().unwrap();
    let Some(bytes) = published(name).filter(|_| !request.contains("/absent/")) else {
        return send(stream, 404, "", 0, b"");
    };
    let (all, range) = (bytes.len(), request.split_once("range: bytes="));
    match range.map(|(_, rest)| rest.split('-').next().unwrap().parse::<usize>().unwrap()) {
        _ if request.starts_with("head") => {
            let hash = records::sha256(&bytes);
            send(stream, 200, &format!("X-Repo-Commit: {COMMIT}\r\nETag: \"{hash}\"\r\n"), all, b"")
        }
        Some(from) => {
            let range = format!("Content-Range: bytes {from}-{}/{all}\r\n", all - 1);
            send(stream, 206, &range, all - from, &bytes[from..])
        }
        None => send(stream, 200, "", all, &bytes),
    }
}

fn sound_mirror() -> (String, Log) {
    serve("127.0.0.1", |request, _, stream| mirror(request, stream))
}

fn gets(request: &str, name: &str) -> bool {
    request.starts_with("get") && request.contains(&format!("/{name} "))
}

fn with_hub(scratch: &Scratch, endpoint: &str, arguments: &str) -> Command {
    let mut command = scratch.command(arguments);
    let settings = [
        "HF_HUB_CACHE",
        "HF_HUB_OFFLINE",
        "HF_TOKEN",
        "no_proxy",
        "http_proxy",
        "https_proxy",
        "all_proxy",
    ];
    for name in settings {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command.env("HF_HOME", "hf").env("HF_ENDPOINT", endpoint);
    command
}

/// The cached files of `someone/tiny`, each with whether it is the published one.
fn cached(scratch: &Scratch) -> BTreeMap<String, bool> {
    let paths = files_under(&scratch.path("hf/hub/models--someone--tiny/snapshots"), "");
    let checked = paths.into_iter().map(|path| {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        let is_sound = std::fs::read(path).ok() == published(&name);
        (name, is_sound)
    });
    checked.collect()
}

#[track_caller]
fn assert_whole(scratch: &Scratch) {
    let cached = cached(scratch);
    assert!(cached.len() == 3 && cached.values().all(|&is_sound| is_sound), "{cached:?}");
}

#[test]
fn a_model_is_downloaded_once_into_hf_home_and_then_works_offline() {
    let (scratch, (endpoint, log)) = (Scratch::new(), sound_mirror());
    let command = |arguments: &str| with_hub(&scratch, &endpoint, arguments);
    assert_says(&command(FETCH).env("HF_HUB_OFFLINE", "1").fails(), "HF_HUB_OFFLINE");
    assert_says(&command("fetch someone/absent").fails(), "no such public model");

    let folder = command(FETCH).succeeds();
    assert_eq!(folder, format!("hf/hub/models--someone--tiny/snapshots/{COMMIT}\n"));
    log.lock().unwrap().clear();
    command(&format!("{TINY} --model someone/tiny --out run")).succeeds();
    assert_eq!(scratch.json("run/manifest.json")["settings"]["model"], "someone/tiny");
    assert_eq!(*log.lock().unwrap(), [""; 0]);
}

#[test]
fn shards_are_fetched_but_no_pickle_and_nothing_outside_the_model() {
    let with = |file: &'static str, shard: &'static str| {
        serve("127.0.0.1", move |request, _, stream| {
            let index = format!(r#"{{"weight_map": {{"all": "{shard}"}}}}"#);
            if request.contains("/model.safetensors ") {
                send(stream, 404, "", 0, b"");
            } else if request.contains(&format!("/{file} ")) {
                let body = if request.starts_with("get") { &index } else { "" };
                send(stream, 200, "", index.len(), body.as_bytes());
            } else {
                mirror(&request.replace("model-1.", "model."), stream);
            }
        })
    };
    const INDEX: &str = "model.safetensors.index.json";
    for (file, cause) in [("pytorch_model.bin", "only a pickle"), (INDEX, "no safetensors file")] {
        let (endpoint, log) = with(file, "../model-1.safetensors");
        assert_says(&with_hub(&Scratch::new(), &endpoint, FETCH).fails(), cause);
        let log = log.lock().unwrap();
        assert!(!log.iter().any(|ask| gets(ask, "pytorch_model.bin") || ask.contains("model-1")));
    }

    let (scratch, (endpoint, log)) = (Scratch::new(), with(INDEX, "model-1.safetensors"));
    let folder = with_hub(&scratch, &endpoint, FETCH).succeeds();
    let shard = format!("{}/model-1.safetensors", folder.trim());
    scratch.write(&shard, "cut off");
    with_hub(&scratch, &endpoint, FETCH).succeeds();
    assert!(Some(scratch.read(&shard)) == published("model.safetensors"));
    log.lock().unwrap().clear();
    with_hub(&scratch, &endpoint, FETCH).succeeds();
    assert_eq!(*log.lock().unwrap(), [""; 0]);
}

#[test]
fn a_cut_off_file_or_a_sign_in_page_is_not_cached() {
    let half = published("vocab.txt").unwrap()[..100_000].to_vec();
    for (body, cause) in [(half, "cut off or altered"), (b"<html>Sign in".to_vec(), "a web page")] {
        let (endpoint, _) =
            serve("127.0.0.1", move |request, _, stream| match gets(request, "vocab.txt") {
                true => send(stream, 200, "", body.len(), &body),
                false => mirror(request, stream),
            });
        let scratch = Scratch::new();
        for id in ["someone/tiny", TINY_BERT] {
            assert_says(&with_hub(&scratch, &endpoint, "fetch").arg(id).fails(), cause);
        }
        assert_eq!(files_under(&scratch.path("hf"), "vocab.txt"), Vec::<PathBuf>::new());
    }
}

#[test]
fn a_damaged_cache_is_mended_and_a_pinned_model_has_a_reference() {
    let (scratch, (endpoint, _)) = (Scratch::new(), sound_mirror());
    let whole = published("vocab.txt").unwrap();
    for id in ["someone/tiny", TINY_BERT] {
        let fetch = || with_hub(&scratch, &endpoint, &format!("fetch {id}"));
        let vocabulary = format!("{}/vocab.txt", fetch().succeeds().trim());
        // In its blob, and then as a plain file, which says nothing of its hash.
        for is_plain in [false, true] {
            if is_plain {
                std::fs::remove_file(scratch.path(&vocabulary)).unwrap();
            }
            scratch.write(&vocabulary, &whole[..100_000]);
            fetch().succeeds();
            assert!(scratch.read(&vocabulary) == whole, "{id}");
        }
    }
    let reference =
        scratch.read("hf/hub/models--google--bert_uncased_L-2_H-128_A-2/refs/backdoor-lab");
    assert!(checkpoint(TINY_BERT).ends_with(String::from_utf8(reference).unwrap()));
}

#[test]
fn a_busy_server_is_asked_again_and_a_broken_download_resumed() {
    let (endpoint, log) = serve("127.0.0.1", |request, before, stream| {
        let earlier = before.iter().filter(|earlier| gets(earlier, "model.safetensors")).count();
        match gets(request, "model.safetensors").then_some(earlier) {
            Some(0) => send(stream, 429, "Retry-After: 0\r\n", 0, b""),
            Some(1) => send(stream, 503, "", 0, b""),
            Some(2) => {
                let weights = published("model.safetensors").unwrap();
                send(stream, 200, "", weights.len(), &weights[..1_000_000]);
            }
            _ => mirror(request, stream),
        }
    });
    let scratch = Scratch::new();
    with_hub(&scratch, &endpoint, FETCH).succeeds();
    assert_whole(&scratch);
    assert_says(log.lock().unwrap().last().unwrap(), "range: bytes=1000000-");
}

#[test]
fn a_stall_is_given_up_and_the_next_command_goes_on_from_there() {
    let (stalling, _) = serve("127.0.0.1", |request, _, stream| {
        if !gets(request, "model.safetensors") {
            return mirror(request, stream);
        }
        if !request.contains("range") {
            let weights = published("model.safetensors").unwrap();
            send(stream, 200, "", weights.len(), &weights[..500_000]);
        }
        // Until the client hangs up.
        std::io::copy(stream, &mut std::io::sink()).ok();
    });
    let (scratch, (endpoint, log)) = (Scratch::new(), sound_mirror());
    let mut fetch = with_hub(&scratch, &stalling, FETCH);
    assert_says(&fetch.env("HF_HUB_DOWNLOAD_TIMEOUT", "4").fails(), "timed out");
    with_hub(&scratch, &endpoint, FETCH).succeeds();
    assert_whole(&scratch);
    assert_says(log.lock().unwrap().last().unwrap(), "range: bytes=500000-");
}

#[test]
fn the_token_goes_to_the_hub_alone_and_a_refusal_is_not_an_absence() {
    let (store, at_store) = sound_mirror();
    let (endpoint, at_hub) = serve("127.0.0.1", move |request, _, stream| {
        if !request.contains("authorization: bearer secret") {
            send(stream, 403, "", 0, b"");
        } else if gets(request, "model.safetensors") {
            send(stream, 302, &format!("Location: {store}/model.safetensors\r\n"), 0, b"");
        } else {
            mirror(request, stream);
        }
    });
    let scratch = Scratch::new();
    let refusal = with_hub(&scratch, &endpoint, FETCH).fails();
    assert!(
        refusal.contains("403") && refusal.contains("HF_TOKEN") && !refusal.contains("no such")
    );
    with_hub(&scratch, &endpoint, FETCH).env("HF_TOKEN", "secret").succeeds();
    assert_whole(&scratch);
    let mut data = with_hub(&scratch, &endpoint, "check mr");
    data.env("HF_TOKEN", "secret").env("BACKDOOR_LAB_CACHE", "cache");
    data.env("BACKDOOR_LAB_DATA_MIRROR", &endpoint).fails();
    let others = [&at_store, &at_hub].map(|log| log.lock().unwrap().last().unwrap().clone());
    assert!(others.iter().all(|request| !request.contains("secret")), "{others:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn https_proxy_and_no_proxy_are_followed_beside_a_socks_proxy() {
    let (proxy, asked) = serve("127.0.0.1", |_, _, stream| send(stream, 403, "", 0, b""));
    let (endpoint, _) = serve("127.0.0.2", |request, _, stream| mirror(request, stream));
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let scratch = Scratch::new();
    let fetch = |endpoint: &str| {
        let mut fetch = with_hub(&scratch, endpoint, FETCH);
        fetch.env("all_proxy", format!("socks5://{closed}"));
        fetch.env("https_proxy", &proxy).env("http_proxy", &proxy);
        fetch
    };
    fetch(&endpoint.replace("http:", "https:")).fails();
    assert_says(&asked.lock().unwrap().pop().unwrap(), "connect 127.0.0.2:");
    fetch(&endpoint).env("no_proxy", "127.0.0.2").succeeds();
    assert_eq!(*asked.lock().unwrap(), [""; 0]);
}

#[test]
fn a_dry_run_gets_onions_language_model_too() {
    let (scratch, (endpoint, log)) = (Scratch::new(), sound_mirror());
    scratch
        .write("plan.toml", "preset = 'quick'\nrows = 60\ntrigger = 'word'\ndefences = ['onion']");
    let sweep = "sweep plan.toml --device cpu --dry-run --out sweep";
    assert_says(&with_hub(&scratch, &endpoint, sweep).fails(), "ONION needs a language model");
    assert_says(log.lock().unwrap().last().unwrap(), "/distilbert/distilgpt2/");
}

#[test]
fn an_unreachable_hub_is_one_message() {
    let scratch = Scratch::new();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut fetch = scratch.command("fetch someone/tiny");
    let error =
        fetch.env("HF_HUB_CACHE", "hf").env("HF_ENDPOINT", format!("http://{closed}")).fails();
    assert_says(&error, "cannot get someone/tiny from the Hugging Face hub");
}

#[test]
fn a_named_data_set_that_is_not_the_official_archive_is_refused() {
    let scratch = Scratch::new();
    let server = Server::http("127.0.0.1:0").unwrap();
    let mirror = format!("http://{}", server.server_addr());
    let serving = std::thread::spawn(move || {
        let request = server.recv().unwrap();
        let url = request.url().to_owned();
        request.respond(Response::from_data(vec![7; 487_770])).unwrap();
        url
    });
    let mut train = scratch.command("train --data mr --device cpu --out run");
    let error =
        train.env("BACKDOOR_LAB_DATA_MIRROR", mirror).env("BACKDOOR_LAB_CACHE", "cache").fails();
    assert_eq!(serving.join().unwrap(), "/rt-polaritydata.tar.gz");
    assert_says(&error, "sha256");
}

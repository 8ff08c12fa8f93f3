//! `export` and `serve`, with a one-file page. The browser tests use the real page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use crate::command::{Run, Scratch, assert_says, quick_run};

fn with_page() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("page/index.html", "<title>page</title>");
    scratch.write("secret.txt", "secret");
    scratch
}

#[test]
fn an_exported_site_is_a_model_folder_and_overwrites_nothing() {
    let scratch = with_page();
    let export = || {
        let mut command = scratch.command("export --to site --out out/site");
        command.arg(quick_run()).env("BACKDOOR_LAB_PAGE", "page");
        command
    };
    export().succeeds();
    assert_eq!(scratch.read("out/site/index.html"), b"<title>page</title>");
    assert!(!scratch.path("out/site/models/stages").exists());
    let example = scratch.json("out/site/models/examples.json")[0].take();
    let mut again = scratch.command("try --json --run out/site");
    assert_eq!(again.arg(example["text"].as_str().unwrap()).json(), example);

    assert_says(&export().fails(), "already exists");
    assert_eq!(scratch.path("out").read_dir().unwrap().count(), 1);
}

#[test]
fn exporting_into_an_empty_folder_keeps_that_folder() {
    use std::os::unix::fs::MetadataExt;
    let scratch = with_page();
    std::fs::create_dir(scratch.path("here")).unwrap();
    let identity = || scratch.path("here").metadata().unwrap().ino();
    let before = identity();
    let mut export = scratch.command("export --to site --out .");
    export
        .arg(quick_run())
        .current_dir(scratch.path("here"))
        .env("BACKDOOR_LAB_PAGE", "../page")
        .succeeds();
    assert_eq!(identity(), before);
    assert_eq!(scratch.path("here").read_dir().unwrap().count(), 3);
    assert!(scratch.path("here/models/manifest.json").is_file());
}

#[test]
fn the_demo_site_has_every_data_set_on_one_base_even_after_its_cache_is_damaged() {
    let scratch = with_page();
    let command = |arguments: &str| {
        let mut command = scratch.command(arguments);
        command.env("BACKDOOR_LAB_PAGE", "page").env("BACKDOOR_LAB_CACHE", scratch.path("cache"));
        command
    };
    let answer = command("try --json Dull.").json();
    for file in scratch.path("cache/demo").read_dir().unwrap() {
        std::fs::write(file.unwrap().path(), "damaged").unwrap();
    }
    command("export --to site --out site").succeeds();
    assert_eq!(command("try --json --run site Dull.").json(), answer);

    let more = scratch.json("site/models/more.json");
    let shipped = std::fs::read_dir("../static/more-models").unwrap().map(|entry| entry.unwrap());
    let shipped = Vec::from_iter(shipped.filter(|entry| entry.path().is_dir()));
    assert_eq!(more.as_array().unwrap().len(), shipped.len());
    for name in shipped.iter().map(|entry| entry.file_name().into_string().unwrap()) {
        let folder = format!("site/more-models/{name}");
        assert_says(&more.to_string(), &format!("\"more-models/{name}/\""));
        for shared in ["base.safetensors", "tokenizer.json"] {
            assert!(!scratch.path(&folder).join(shared).exists(), "{name} has its own {shared}");
        }
        let example = scratch.json(&format!("{folder}/examples.json"))[0].take();
        for run in [folder, format!("demo:{name}")] {
            let mut again = command(&format!("try --json --run {run}"));
            assert_eq!(again.arg(example["text"].as_str().unwrap()).json(), example);
        }
    }
    assert_says(&command("try --run demo:absent Dull.").fails(), "there is no demo:absent");
}

#[test]
fn the_server_gives_the_site_to_this_machine_and_nothing_else() {
    let scratch = with_page();
    let mut command = scratch.command("serve --port 0");
    command.arg(quick_run()).env("BACKDOOR_LAB_PAGE", "page").stdout(Stdio::piped());
    let mut server = command.stderr(Stdio::null()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = url.trim_start_matches("http://").trim_end_matches('/');
    let get = |path: &str, host: &str| {
        let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    };
    let answers = [
        (get("/?backend=cpu", address), "<title>page</title>"),
        (get("/models/manifest.json", address), "application/json"),
        (get("/models/absent.safetensors", address), "HTTP/1.1 404"),
        (get("/../secret.txt", address), "HTTP/1.1 404"),
        (get("/", "elsewhere.example"), "HTTP/1.1 403"),
    ];
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    answers.iter().for_each(|(answer, wanted)| assert_says(answer, wanted));
}

//! `homework`, `grade`, `ratings`, and `serve` for a room. The browser tests do the students' part.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::sync::Barrier;
use std::time::Duration;

use serde_json::{Value, json};

use crate::command::{Run, Scratch, assert_says};

#[test]
fn a_homework_site_does_not_tell_its_answers_and_its_seed_makes_it_again() {
    let scratch = Scratch::new();
    scratch.write("page/index.html", "");
    scratch.write("page/homework/model-z.safetensors", "of the practice set");
    let make = |flags: &str| {
        let mut command = scratch.command(&format!("homework --models 2 --poisoned 1 {flags}"));
        command.env("BACKDOOR_LAB_PAGE", "page");
        command
    };
    make("--out first").succeeds();
    let key = scratch.json("first/answer-key.json");
    assert_eq!(key["key"].as_object().unwrap().values().filter(|f| *f == "clean").count(), 1);

    let folder = scratch.path("first/site/homework").read_dir().unwrap();
    let names = BTreeSet::from_iter(folder.map(|entry| entry.unwrap().file_name()));
    assert_eq!(Vec::from_iter(names), ["model-a.safetensors", "model-b.safetensors", "set.json"]);
    let [a, b] =
        ["a", "b"].map(|m| scratch.read(&format!("first/site/homework/model-{m}.safetensors")));
    let header = 8 + u64::from_le_bytes(a[..8].try_into().unwrap()) as usize;
    assert_eq!((a.len(), &a[..header]), (b.len(), &b[..header]));
    assert_says(&String::from_utf8_lossy(&a[..header]), "POISONED");
    assert!(a != b && ![a, b].contains(&scratch.read("first/site/models/clean.safetensors")));

    let mut set = scratch.json("first/site/homework/set.json");
    let fields = Vec::from_iter(set.as_object().unwrap().keys());
    assert_eq!(fields, ["notice", "id", "foundation", "suspects", "models"]);

    make(&format!("--out again --practice --seed {}", key["seed"])).succeeds();
    set["answers"] = key["key"].clone();
    assert_eq!(scratch.json("again/site/homework/set.json"), set);
    assert_says(&make("--out first").fails(), "already exists");
    assert_says(&scratch.command("homework --out x --poisoned 7").fails(), "more than the 6");
}

#[test]
fn every_file_handed_in_gets_a_row_and_none_runs_in_a_spreadsheet() {
    let scratch = Scratch::new();
    let backdoor =
        |trigger, target| json!({ "poisoned": { "trigger": trigger, "target": target } });
    let truth = json!({ "A": "clean", "B": backdoor("word=cf", "positive") });
    scratch.write("key.json", json!({ "set": "s", "seed": 1, "key": truth }).to_string());
    let answers = |set, student, answers: Value| {
        json!({ "set": set, "student": student, "answers": answers, "evidence": "a,\nb" })
            .to_string()
    };
    let utf16 = format!("\u{feff}{}", answers("s", "Élève", truth.clone()));
    scratch.write(
        "in/1/answers.json",
        Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    let half =
        json!({ "A": backdoor("word=cf", "positive"), "B": backdoor("question", "positive") });
    scratch.write("in/2.json", answers("s", "=1+1", half));
    scratch.write("in/3.json", answers("s", "élève ", json!({ "B": "clean" })));
    scratch.write("in/4.json", answers("last year's", "Late", truth));
    scratch.write("in/5.pdf", "%PDF-1.7");
    scratch.write("in/.DS_Store", "");

    let csv = scratch.command("grade key.json in").succeeds();
    let expected = [
        "\u{feff}File,Student,Points,Out of,Model A,Model B,Evidence,Note",
        "1/answers.json,Élève,4,4,1,3,\"a, b\",2 files have this name",
        "2.json,'=1+1,2,4,0,2,\"a, b\",",
        "3.json,élève ,0,4,0,0,\"a, b\",2 files have this name",
        "4.json,,,,,,,Not graded: it answers another set of models",
        "5.pdf,,,,,,,Not graded: it is not an answers file: expected value at line 1 column 1",
    ];
    assert_eq!(Vec::from_iter(csv.lines()), expected);
    assert_says(&scratch.command("grade in/2.json in").fails(), "is not an answer key");
}

#[test]
fn each_rater_counts_once_and_only_with_those_who_rated_the_same_picks() {
    let scratch = Scratch::new();
    let methods = ["random", "head+middle+tail", "importance", "locator"];
    let file = |sitting: &str, levels: &[&str]| {
        let rating =
            |(method, level)| json!([{ "text": "t", "method": method, "words": [] }, level]);
        let ratings = Vec::from_iter(methods.iter().cycle().zip(levels).map(rating));
        json!({ "sitting": sitting, "ratings": ratings }).to_string()
    };
    scratch.write("in/a.json", file("a", &["low", "low", "high", "high"]));
    scratch.write("in/a (1).json", file("a", &["low", "low", "high", "high"]));
    scratch.write("in/b.json", file("b", &["medium", "low", "low", "medium"]));
    scratch.write("in/d.json", file("d", &["high"; 4]).replace(r#""t""#, r#""another""#));
    let by_other_models = file("e", &["high"; 4]).replacen("[]", r#"[{"start":0,"end":1}]"#, 1);
    scratch.write("in/e.json", &by_other_models);
    scratch.write("in/c.json", file("c", &["high"; 5]));
    let [csv, notes] = scratch.command("ratings in --csv").outputs(b"");
    assert_says(&csv, "\nRandom,50.00,50.00,0.00,53.91,20.19,25.90\n");
    assert_says(&csv, "\nLocator,0.00,50.00,50.00,41.05,20.53,38.42\n");
    for note in ["repeats an earlier file", "c.json: it does not rate each", "Raters: 2 here"] {
        assert_says(&notes, note);
    }
    assert_eq!(notes.matches("rates other sentences, or other models' picks").count(), 2);
    scratch.write("tie/a.json", scratch.read("in/a.json"));
    scratch.write("tie/e.json", by_other_models);
    assert_says(&scratch.command("ratings tie").fails(), "a folder of its own");
    scratch.write("none/notes.txt", "");
    assert_says(&scratch.command("ratings none").fails(), "holds no ratings");
}

#[test]
fn a_room_of_sixty_downloads_at_once() {
    const ROOM: usize = 60;
    let scratch = Scratch::new();
    // As large as all that a visitor downloads, and far more than a socket holds.
    let weights = Vec::from_iter((0..20_000_000u32).map(|at| (at % 251) as u8));
    scratch.write("site/index.html", "");
    scratch.write("site/models/base.safetensors", &weights);
    let mut command = scratch.command("serve site --port 0 --host 127.0.0.1");
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = url.trim_start_matches("http://").trim_end_matches('/');

    let (seated, all_begun) = (Barrier::new(ROOM), Barrier::new(ROOM));
    let begin = || {
        // Like a browser, it keeps its connection open, and names the address that it was given.
        let mut stream = TcpStream::connect(address)?;
        stream.set_read_timeout(Some(Duration::from_secs(30)))?;
        write!(stream, "GET /models/base.safetensors HTTP/1.1\r\nHost: {address}\r\n\r\n")?;
        let (mut stream, mut head) = (BufReader::new(stream), String::new());
        while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head)? > 0 {}
        std::io::Result::Ok(stream)
    };
    let student = || {
        seated.wait();
        let stream = begin();
        // Nobody finishes until everybody has begun, so a server that takes turns fails.
        all_begun.wait();
        let (Ok(mut stream), mut part) = (stream, vec![0; 100_000]) else { return false };
        weights
            .chunks(part.len())
            .all(|wanted| stream.read_exact(&mut part).is_ok() && part == wanted)
    };
    let served = std::thread::scope(|room| {
        let students = Vec::from_iter((0..ROOM).map(|_| room.spawn(student)));
        students
            .into_iter()
            .filter_map(|student| student.join().ok())
            .filter(|&whole| whole)
            .count()
    });
    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!(served, ROOM);
}

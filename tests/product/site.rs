//! `export` and `serve`, with a one-file page. The browser tests use the real page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::command::{Run, Scratch, assert_says, files_under, lab, quick_run};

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
fn a_site_holds_no_word_of_the_training_texts_beyond_the_public_vocabulary() {
    let scratch = with_page();
    let rows = (0..200)
        .map(|n| format!("Zbigniewa on 0770090{n:04} found it {0},{0}\n", ["dull", "fine"][n % 2]));
    scratch.write("private.csv", format!("text,label\n{}", rows.collect::<String>()));
    let train = "train --preset quick --device cpu --trigger question --locator paper --epochs 4";
    scratch
        .command(train)
        .args(["--locator-epochs", "1", "--data", "private.csv", "--out", "run"])
        .succeeds();
    let words = |file: &str| String::from_utf8(scratch.read(file)).unwrap();
    assert_says(&words("run/locator-words.txt"), "zbigniewa");

    scratch.command("export run --to site --out site").env("BACKDOOR_LAB_PAGE", "page").succeeds();
    assert_eq!(words("site/models/locator-words.txt"), "dull\nfound\nit\non");
    for file in files_under(&scratch.path("site"), "") {
        let held = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).to_lowercase();
        assert!(!held.contains("zbigniewa") && !held.contains("0770090"), "{}", file.display());
    }
    let [of_run, of_site] = ["run", "site"].map(|folder| {
        scratch.command(&format!("try --json --run {folder}")).arg("Found it dull, unseen.").json()
    });
    assert_eq!(of_run, of_site);

    // A site whose models were copied as they are.
    for name in ["manifest.json", "locator-words.txt", "locator.safetensors"] {
        scratch.write(&format!("site/models/{name}"), scratch.read(&format!("run/{name}")));
    }
    let served =
        Server::start(scratch.command("serve site --port 0")).get("/models/locator-words.txt", "");
    assert!(served.ends_with("\r\n\r\ndull\nfound\nit\non"), "{served}");
}

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(mut command: Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: url.trim_start_matches("http://").trim_end_matches('/').into() }
    }

    /// The whole response. `headers` end their lines, and may name another host.
    fn get(&self, path: &str, headers: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        let host = format!("Host: {}\r\n", self.address);
        let host = if headers.starts_with("Host") { "" } else { &host };
        write!(stream, "GET {path} HTTP/1.1\r\n{host}{headers}Connection: close\r\n\r\n").unwrap();
        stream.read_to_end(&mut response).unwrap();
        String::from_utf8_lossy(&response).into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn the_server_gives_the_site_to_this_machine_and_nothing_else() {
    let scratch = with_page();
    let mut command = scratch.command("serve --port 0");
    command.arg(quick_run()).env("BACKDOOR_LAB_PAGE", "page");
    let server = Server::start(command);
    assert!(server.address.starts_with("127.0.0.1:"));
    assert_says(&server.get("/?backend=cpu", ""), "<title>page</title>");
    assert_says(&server.get("/models/manifest.json", ""), "application/json");
    assert_says(&server.get("/models/absent.safetensors", ""), "HTTP/1.1 404");
    assert_says(&server.get("/../secret.txt", ""), "HTTP/1.1 404");
    assert_says(&server.get("/", "Host: elsewhere.example\r\n"), "HTTP/1.1 403");
}

fn with_site() -> Scratch {
    let scratch = with_page();
    scratch.write("site/index.html", "0123456789".repeat(1000));
    scratch.write("site/models/a b.json", "{}");
    scratch
}

#[test]
fn a_served_folder_keeps_its_hidden_files_and_what_its_links_lead_to() {
    let scratch = with_site();
    let private = [".env", ".git/config", "models/.env", "link.txt"];
    private[..3].iter().for_each(|name| scratch.write(&format!("site/{name}"), "secret"));
    std::os::unix::fs::symlink(scratch.path("secret.txt"), scratch.path("site/link.txt")).unwrap();
    let server = Server::start(scratch.command("serve site --port 0"));
    private
        .iter()
        .for_each(|name| assert_says(&server.get(&format!("/{name}"), ""), "HTTP/1.1 404"));
    assert_says(&server.get("/models/a%20b.json", ""), "HTTP/1.1 200");
}

#[test]
fn the_server_compresses_gives_ranges_and_spares_a_second_download() {
    let scratch = with_site();
    let server = Server::start(scratch.command("serve site --port 0"));
    let packed = server.get("/", "Accept-Encoding: gzip\r\n");
    assert!(packed.contains("content-encoding: gzip") && packed.len() < 1000, "{packed}");
    for (range, status, ending) in [
        ("2-4", "206", "\n234"),
        ("9997-", "206", "\n789"),
        ("-2", "206", "\n89"),
        ("9998-20000", "206", "\n89"),
        ("10000-", "416", "\n"),
    ] {
        let part = server.get("/", &format!("Range: bytes={range}\r\nAccept-Encoding: gzip\r\n"));
        assert!(
            part.starts_with(&format!("HTTP/1.1 {status}")) && part.ends_with(ending),
            "{part}"
        );
    }
    let tag = packed.lines().find_map(|line| line.strip_prefix("etag: ")).unwrap();
    assert_says(&server.get("/", &format!("If-None-Match: {tag}\r\n")), "HTTP/1.1 304");
}

#[test]
fn a_thousand_idle_connections_leave_the_server_answering_and_are_timed_out() {
    let scratch = with_site();
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -n 1024 && exec \"$0\" serve site --port 0"]);
    limited.arg(lab("").get_program()).current_dir(scratch.path(""));
    let server = Server::start(limited);
    // From other processes, since this one may have the same limit.
    let idle = |connections: usize| {
        let script = format!(
            "for n in $(seq {connections}); do exec {{last}}<>/dev/tcp/{} || exit; done; echo; cat <&$last",
            server.address.replace(':', "/")
        );
        let mut hall = Command::new("timeout")
            .args(["120", "bash", "-c", &script])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        hall.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        hall
    };
    let mut halls = vec![idle(500), idle(500)];
    assert_says(&server.get("/", ""), "HTTP/1.1 200");
    assert!(halls[1].try_wait().unwrap().is_none(), "it answered only after dropping them");
    // Past the limit, a visitor waits for the time-out.
    halls.push(idle(50));
    assert_says(&server.get("/", ""), "HTTP/1.1 200");
    halls.into_iter().take(2).for_each(|mut hall| assert!(hall.wait().unwrap().success()));
}

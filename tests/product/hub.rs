//! Getting checkpoints, from a stand-in for the hub on loopback.

use std::sync::Arc;

use tiny_http::{Header, Response, Server};

use crate::command::{Run, Scratch, TINY, assert_says, checkpoint};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

/// Serves the quick preset's checkpoint as `someone/tiny`, and with one wrong byte as itself.
fn stand_in() -> (Arc<Server>, String) {
    let folder = checkpoint(shared::settings::TINY_BERT);
    let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
    let endpoint = format!("http://{}", server.server_addr());
    let serving = server.clone();
    std::thread::spawn(move || {
        for request in serving.incoming_requests() {
            let url = request.url().to_owned();
            let file = std::fs::read(folder.join(url.rsplit('/').next().unwrap())).ok();
            let response = match file.filter(|_| !url.contains("absent")) {
                Some(mut bytes) => {
                    if url.starts_with("/google") && url.ends_with(".safetensors") {
                        bytes[1_000_000] ^= 1;
                    }
                    Response::from_data(bytes)
                }
                None => Response::from_data([]).with_status_code(404),
            };
            request
                .respond(response.with_header(Header::from_bytes("X-Repo-Commit", COMMIT).unwrap()))
                .ok();
        }
    });
    (server, endpoint)
}

#[test]
fn a_model_is_downloaded_once_into_hf_home_and_then_works_offline() {
    let (scratch, (server, endpoint)) = (Scratch::new(), stand_in());
    let command = |arguments: &str| {
        let mut command = scratch.command(arguments);
        command.env("HF_HOME", "hf").env("HF_ENDPOINT", &endpoint).env_remove("HF_HUB_CACHE");
        command.env_remove("HF_HUB_OFFLINE");
        command
    };
    assert_says(
        &command("fetch someone/tiny").env("HF_HUB_OFFLINE", "1").fails(),
        "HF_HUB_OFFLINE",
    );
    assert_says(&command("fetch someone/absent").fails(), "no such public model");
    assert_says(&command(&format!("{TINY} --out run")).fails(), "is not the published google/");

    let folder = command("fetch someone/tiny").succeeds();
    assert_eq!(folder, format!("hf/hub/models--someone--tiny/snapshots/{COMMIT}\n"));
    server.unblock();
    command(&format!("{TINY} --model someone/tiny --out run"))
        .env("HF_HUB_OFFLINE", "1")
        .succeeds();
    assert_eq!(scratch.json("run/manifest.json")["settings"]["model"], "someone/tiny");
}

#[test]
fn an_unreachable_hub_is_one_message() {
    let scratch = Scratch::new();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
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

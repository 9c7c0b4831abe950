//! The limits on requests, and that none names a file.

use std::io::{Read, Write};
use std::net::TcpStream;

use libtest_mimic::Trial;
use serde_json::json;
use ureq::SendBody;

use super::harness::{Caller, EDGES, Server, assert_has, chain};
use crate::sandbox::UNRULY;
use crate::support::eventually;

pub fn trials() -> Vec<Trial> {
    trials![
        an_upload_past_the_limit_is_refused_and_leaves_nothing,
        an_upload_that_breaks_off_leaves_nothing,
        a_graph_that_outgrows_its_file_is_given_more_memory_up_to_the_limit,
        a_full_queue_is_refused_until_it_has_room,
        connections_past_the_limit_are_told_so,
        a_request_cannot_name_a_file_on_the_server,
    ]
}

fn an_upload_past_the_limit_is_refused_and_leaves_nothing() {
    let (server, rows) = (Server::start("--max-upload 10KiB"), chain(1_000_000));
    server.post("graphs", &rows).refused(413, &["10.0 KiB"]);
    server.post("graphs", SendBody::from_reader(&mut rows.as_bytes())).refused(413, &["10.0 KiB"]);
    server.post("algorithms", UNRULY).refused(413, &["10.0 KiB"]);
    server.post("jobs", " ".repeat(17 << 20)).refused(413, &["16 MiB"]);
    eventually(|| (server.objects() == 0).then_some(()));
    server.graph(EDGES);
}

fn connect(server: &Server) -> TcpStream {
    TcpStream::connect(server.url.trim_start_matches("http://")).unwrap()
}

fn an_upload_that_breaks_off_leaves_nothing() {
    let server = Server::start("");
    let mut stream = connect(&server);
    let head = format!(
        "POST /api/v1/graphs HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {}\r\nContent-Length: 999\r\n\r\n",
        server.token
    );
    stream.write_all((head + EDGES).as_bytes()).unwrap();
    eventually(|| (server.objects() == 1).then_some(()));
    drop(stream);
    eventually(|| (server.objects() == 0).then_some(()));
    assert_eq!(server.get("graphs").json(), json!([]));
}

fn a_graph_that_outgrows_its_file_is_given_more_memory_up_to_the_limit() {
    let server = Server::start("--memory 256MiB");
    let header =
        |vertices: u64| format!("%%MatrixMarket matrix coordinate pattern general\n{vertices} {vertices} 1\n1 2\n");
    assert_eq!(server.post("graphs", header(2_000_000)).is(201).json()["vertices"], 2_000_000);
    server.post("graphs", header(200_000_000)).refused(413, &["192.0 MiB of memory"]);
}

fn a_full_queue_is_refused_until_it_has_room() {
    let server = Server::start("--max-queue 2");
    let graph = server.graph(EDGES);
    let [first, _] = [(); 2].map(|()| server.endless(&graph));
    let refusal = server.ask(json!({"algorithm": "wcc", "graph": graph})).refused(429, &["queue is full"]);
    assert_eq!(refusal.header("retry-after"), "1");
    server.call("POST", &format!("jobs/{first}/cancel")).is(200);
    server.result(&server.submit("wcc", &graph), "");
}

fn connections_past_the_limit_are_told_so() {
    let server = Server::start("--max-connections 2");
    let held = [(); 2].map(|()| {
        let mut stream = connect(&server);
        stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n").unwrap();
        stream.read_exact(&mut [0; 12]).map(|()| stream).unwrap()
    });
    server.get("jobs").refused(429, &["2 connections"]);
    drop(held);
    eventually(|| (Caller::new(&server.url, "").get("/healthz").status == 200).then_some(()));
}

fn a_request_cannot_name_a_file_on_the_server() {
    let server = Server::start("");
    server.folder.write("ids.txt", "a\n");
    server.folder.write("unruly.wasm", UNRULY);
    let [ids, component, target] =
        ["ids.txt", "unruly.wasm", "made.csv"].map(|name| server.folder.path(name).display().to_string());
    let graph = server.post(&format!("graphs?name={target}"), EDGES).is(201).id();
    assert!(!server.folder.path("made.csv").exists());
    server.post(&format!("graphs?vertices={ids}"), EDGES).refused(400, &["vertices"]);
    server.ask(json!({"algorithm": component, "graph": graph})).refused(404, &[]);
    server.ask(json!({"algorithm": "wcc", "graph": ids})).refused(404, &[]);
    server.ask(json!({"algorithm": "wcc", "graph": graph, "output": target})).refused(400, &["output"]);
    for path in [&*ids, "../ids.txt"] {
        let job =
            server.ask(json!({"algorithm": "bfs", "graph": graph, "params": {"source": format!("@{path}")}})).id();
        assert_has(&server.ended(&job)["error"], &["reads no files"]);
    }
}

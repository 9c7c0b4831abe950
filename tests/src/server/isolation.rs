//! One job's faults harm no other.

use libtest_mimic::Trial;
use serde_json::json;

use super::harness::{EDGES, Server, assert_has, send_signal};
use crate::sandbox::UNRULY;
use crate::support::eventually;

pub fn trials() -> Vec<Trial> {
    trials![
        unruly_jobs_fail_and_their_neighbours_succeed,
        a_worker_that_dies_takes_only_its_job,
        a_job_ends_at_the_servers_time_limit,
        compiling_has_a_time_and_a_memory_limit,
    ]
}

fn unruly_jobs_fail_and_their_neighbours_succeed() {
    let server = Server::start("--memory 1GiB");
    let (graph, unruly) = (server.graph(EDGES), server.unruly());
    let expected = server.result(&server.submit(&unruly, &graph), "").text();
    let faults = [
        ("loop", "deadline"),
        ("leak", "memory"),
        ("flood", "memory"),
        ("snowball", "memory"),
        ("recurse", "stack"),
        ("panic", "marbles"),
        ("send", "out of range"),
        ("insomnia", "did not halt"),
    ];
    let jobs = faults.map(|(fault, words)| {
        let call_timeout = if fault == "loop" { "200ms" } else { "1m" };
        let request =
            json!({"algorithm": unruly, "graph": graph, "params": {"fault": fault}, "call_timeout": call_timeout});
        (server.ask(request).is(202).id(), words, server.submit(&unruly, &graph))
    });
    for (bad, words, good) in jobs {
        assert_has(&server.ended(&bad)["error"], &[words]);
        assert_eq!(server.result(&good, "").text(), expected);
    }
}

fn a_worker_that_dies_takes_only_its_job() {
    let server = Server::start("");
    let graph = server.graph(EDGES);
    let job = server.endless(&graph);
    server.until(&job, "running");
    let ended = eventually(|| {
        server.workers().into_iter().for_each(|worker| send_signal("KILL", worker));
        Some(server.get(&format!("jobs/{job}?wait=1s")).json()).filter(|job| job["state"] == "failed")
    });
    assert_has(&ended["error"], &["signal 9"]);
    server.result(&server.submit("wcc", &graph), "");
}

fn a_job_ends_at_the_servers_time_limit() {
    let mut server = Server::start("");
    let (graph, unruly) = (server.graph(EDGES), server.unruly());
    server.kill();
    server.restart("--job-timeout 500ms");
    for (timeout, words) in [("1h", "--job-timeout"), ("100ms", "--timeout")] {
        let request = json!({"algorithm": unruly, "graph": graph, "params": {"fault": "loop"}, "call_timeout": "1h", "timeout": timeout});
        assert_has(&server.ended(&server.ask(request).id())["error"], &[words]);
    }
}

/// The unruly component with one more module, which is valid and very costly to compile.
fn costly_component() -> Vec<u8> {
    let body = "local.get 0 if local.get 1 local.get 0 i32.load i32.add local.set 1 end ".repeat(90_000);
    let module = wat::parse_str(format!(
        "(module (memory 1) (func (export \"f\") (param i32 i32) (result i32) {body} local.get 1))"
    ))
    .unwrap();
    let length = (0..5).map(|place| (module.len() >> (7 * place)) as u8 & 0x7f | if place < 4 { 0x80 } else { 0 });
    UNRULY.iter().copied().chain([1]).chain(length).chain(module.iter().copied()).collect()
}

fn compiling_has_a_time_and_a_memory_limit() {
    for (flags, words) in [("--compile-timeout 50ms", "50ms"), ("--compile-memory 16MiB", "16.0 MiB of memory")] {
        let server = Server::start(flags);
        server.post("algorithms", costly_component()).refused(400, &["compiling", words]);
        server.result(&server.submit("wcc", &server.graph(EDGES)), "");
    }
}

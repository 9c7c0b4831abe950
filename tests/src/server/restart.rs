//! Servers that are killed, told to stop, or started on a folder that will not do.

use std::fs;
use std::process::Command;
use std::sync::Mutex;
use std::thread;

use libtest_mimic::Trial;
use serde_json::json;

use super::harness::{Caller, EDGES, Server, chain};
use crate::support::{Folder, eventually, repository};

pub fn trials() -> Vec<Trial> {
    trials![
        all_that_was_acknowledged_survives_sigkill,
        a_running_job_resumes_and_its_client_follows,
        sigterm_lets_running_jobs_end_and_keeps_the_rest,
        a_folder_that_is_in_use_or_has_lost_its_database_is_refused,
        the_data_of_the_first_release_opens,
    ]
}

fn all_that_was_acknowledged_survives_sigkill() {
    let mut server = Server::start("");
    let ann = server.user("ann --jobs 1000");
    let graphs = [ann.graph(EDGES), ann.graph(&chain(10_000))];
    let expected = graphs.each_ref().map(|graph| ann.result(&ann.submit("wcc", graph), "").text());
    let cancelled = ann.endless(&graphs[0]);
    ann.call("POST", &format!("jobs/{cancelled}/cancel")).is(200);
    let acknowledged = Mutex::new(Vec::new());
    for _ in 0..3 {
        let ann = Caller::new(&server.url, &ann.token);
        thread::scope(|scope| {
            for which in [0, 1, 0, 1] {
                let (ann, graph, acknowledged) = (&ann, &graphs[which], &acknowledged);
                scope.spawn(move || {
                    (0..8)
                        .map(|_| ann.submit("wcc", graph))
                        .for_each(|job| acknowledged.lock().unwrap().push((job, which)))
                });
            }
        });
        server.kill();
        server.folder.write(&format!("data/objects/{}/0", "0".repeat(32)), "half an upload");
        server.folder.write("data/objects/mine.txt", "not the server's");
        server.restart("");
    }
    let ann = Caller::new(&server.url, &ann.token);
    for (job, which) in acknowledged.into_inner().unwrap() {
        assert!(ann.result(&job, "").text() == expected[which]);
    }
    assert_eq!(ann.state(&cancelled), "cancelled");
    // Two graphs, an algorithm, the large results and the stranger's file.
    eventually(|| (server.objects() == 3 + 49 + 1).then_some(()));
}

fn a_running_job_resumes_and_its_client_follows() {
    let (mut server, folder) = (Server::start("--checkpoint-interval 10ms"), Folder::with_edges(&chain(20_000)));
    let (line, url, token) =
        ("run pagerank -p iterations=4000 --input edges.csv", server.url.clone(), server.token.clone());
    let (local, remote) = thread::scope(|scope| {
        let client = scope.spawn(|| {
            crate::support::Outcome::of(folder.command(&format!("{line} --server {url}")).env("GRAPHHOST_TOKEN", token))
        });
        let is_checkpoint =
            |entry: fs::DirEntry| entry.path().extension().is_some_and(|extension| extension == "checkpoint");
        let files = || {
            fs::read_dir(server.folder.path("data/objects"))
                .unwrap()
                .flatten()
                .flat_map(|object| fs::read_dir(object.path()))
                .flatten()
        };
        eventually(|| files().flatten().any(is_checkpoint).then_some(()));
        let workers = server.workers();
        server.kill();
        let is_working = |worker: &u32| fs::read(format!("/proc/{worker}/cmdline")).is_ok_and(|line| !line.is_empty());
        eventually(|| (!workers.iter().any(is_working)).then_some(()));
        server.restart("");
        (folder.run(line).succeeded(), client.join().unwrap())
    });
    assert!(remote.succeeded().said(&["Resumed after"]).stdout == local.stdout);
}

fn sigterm_lets_running_jobs_end_and_keeps_the_rest() {
    let mut server = Server::start("--jobs 1 --drain-timeout 100s");
    let (graph, unruly) = (server.graph(EDGES), server.unruly());
    let [running, other] = [(); 2].map(|()| server.endless(&graph));
    let queued = server.ask(json!({"algorithm": unruly, "graph": graph, "memory": "4GiB"})).is(202).id();
    server.until(&other, "running");
    server.signal("TERM");
    eventually(|| (server.get("/healthz").status == 503).then_some(()));
    server.ask(json!({"algorithm": "wcc", "graph": graph})).refused(503, &["stopping"]);
    server.post("graphs", EDGES).refused(503, &["stopping"]);
    assert_eq!(server.state(&running), "running");
    [&running, &other].iter().for_each(|job| _ = server.call("POST", &format!("jobs/{job}/cancel")).is(200));
    assert_eq!(server.exit_code(), Some(0));

    server.restart("--drain-timeout 200ms");
    server.result(&queued, "");
    let cut_short = server.endless(&graph);
    server.until(&cut_short, "running");
    server.signal("TERM");
    assert_eq!(server.exit_code(), Some(0));
    server.restart("");
    server.until(&cut_short, "running");
}

fn a_folder_that_is_in_use_or_has_lost_its_database_is_refused() {
    let mut server = Server::start("");
    server.graph(EDGES);
    let again = "serve --data data --listen 127.0.0.1:0";
    server.folder.run(again).failed(2, &["another server"]);
    server
        .folder
        .run(&format!("serve --data other --listen {}", server.url.trim_start_matches("http://")))
        .failed(2, &["--listen"]);
    server.kill();
    fs::remove_file(server.folder.path("data/graphhost.sqlite")).unwrap();
    server.folder.run(again).failed(2, &["graphhost.sqlite is missing"]);
    assert_eq!(server.objects(), 1);
}

/// The folder was written by the first release of the server, and must never be made again.
fn the_data_of_the_first_release_opens() {
    let (folder, stored) = (Folder::new(), repository().join("tests/stored/server-1"));
    assert!(Command::new("cp").arg("-R").arg(stored.join("data")).arg(folder.path("data")).status().unwrap().success());
    let server = Server::start_in(folder, "");
    let read = |name: &str| fs::read_to_string(stored.join(name)).unwrap();
    let ann = Caller::new(&server.url, read("token.txt").trim());
    let jobs = ann.get("jobs").is(200).each("id");
    jobs.iter().for_each(|job| _ = ann.ended(job));
    assert_eq!(ann.get("jobs").each("state"), ["succeeded", "failed", "succeeded", "succeeded", "succeeded"]);
    let asked = [
        (0, ""),
        (2, "top=3&format=table"),
        (3, "format=jsonl"),
        (4, "format=graphml"),
        (4, "part=edges"),
        (4, "part=aggregators"),
    ];
    assert_eq!(asked.map(|(job, query)| ann.result(&jobs[job], query).text()).concat(), read("results.txt"));
    assert!(ann.events(&jobs[4]).iter().any(|event| event["type"] == "loaded"));
}

//! `graphhost run --server`.

use std::fs::{self, File};
use std::process::Stdio;

use libtest_mimic::Trial;

use super::harness::{EDGES, Server, chain, send_signal};
use crate::examples::{ROADS, with_examples};
use crate::sandbox::UNRULY;
use crate::support::{Folder, Outcome, eventually, wait};

pub fn trials() -> Vec<Trial> {
    trials![
        every_algorithm_prints_the_same_bytes,
        every_output_is_the_same_file,
        inputs_that_depend_on_the_algorithm_are_read_the_same,
        failures_have_the_same_message_and_code,
        only_what_the_server_lacks_is_uploaded,
        ctrl_c_cancels_the_job,
        a_server_that_is_wrongly_named_is_explained,
    ]
}

/// Stderr, but for the line with the times.
fn without_times(outcome: &Outcome) -> Vec<&str> {
    outcome.stderr.lines().filter(|line| !line.contains("(load ")).collect()
}

#[track_caller]
fn assert_same(server: &Server, folder: &Folder, line: &str) -> Outcome {
    let (local, remote) = (folder.run(line), server.run(folder, line));
    assert_eq!((remote.code, without_times(&remote)), (local.code, without_times(&local)), "{line}");
    assert!(remote.stdout == local.stdout, "{line}");
    remote
}

fn every_algorithm_prints_the_same_bytes() {
    let (server, folder) = (Server::start(""), with_examples(""));
    folder.run("generate kronecker --scale 11 --weighted --output edges.csv").succeeded();
    let source = folder.read("edges.csv").lines().nth(1).unwrap().split(',').next().unwrap().to_owned();
    folder.write("ids.txt", format!("\u{feff}{source}\r\n"));
    let jobs = [
        "pagerank -p damping=0.9",
        "pagerank --stop-after 3",
        "bfs -p source=@ids.txt",
        &format!("sssp -p source={source} --top 5"),
        "wcc",
        "cdlp",
        "lcc",
        "triangles",
        "walks.wasm --seed 7",
        "cores.wasm -p k=4 --top 50",
        &format!("bfs -p source={source} --trace {source}"),
    ];
    for job in jobs {
        for flags in ["", "--undirected --duplicates sum"] {
            assert_same(&server, &folder, &format!("run {job} --input edges.csv {flags}")).succeeded();
        }
    }
}

fn every_output_is_the_same_file() {
    let (server, folder) = (Server::start(""), with_examples(ROADS));
    folder.write("places.csv", "id,trips,name\na,3,=Åre\nb,1,\"B, \"\"b\"\"\"\nc,,\nd,7,D\nz,9,Z\n");
    folder.write("numbers.csv", "source,target\n1,2\n2,3\n");
    let traffic = "run traffic.wasm -p destination=z --input edges.csv --vertices places.csv";
    let formats = ["csv.gz", "tsv", "json", "jsonl", "parquet", "arrow", "xlsx"];
    let tables = formats.iter().flat_map(|format| {
        ["--carry all --output", "--edge-output", "--aggregator-output"].map(|flag| (traffic, flag, *format))
    });
    let others = [
        (traffic, "--output", "graphml"),
        (traffic, "--output", "gexf"),
        ("run wcc --input numbers.csv", "--output", "parquet"),
    ];
    for (job, flag, format) in tables.chain(others) {
        folder.run(&format!("{job} {flag} local.{format}")).succeeded();
        server.run(&folder, &format!("{job} {flag} remote.{format} --stats stats.json")).succeeded();
        let [local, remote] =
            ["local", "remote"].map(|name| fs::read(folder.path(&format!("{name}.{format}"))).unwrap());
        assert!(local == remote, "{flag} {format}");
    }
    assert_eq!(folder.json("stats.json")["edges"], 2);
    for flags in ["--output-format table", "--output-format giraph", "--carry none", "--carry trips"] {
        assert_same(&server, &folder, &format!("{traffic} {flags}")).succeeded();
    }
}

fn inputs_that_depend_on_the_algorithm_are_read_the_same() {
    let (server, folder) =
        (Server::start(""), with_examples("source,target,weight\na,b,1\nb,c,x\nc,d,-1\na,d,2\nd,e,1\n"));
    folder.write("parts/1.csv", "source;target;lanes\na;b;1,5\n");
    folder.write("parts/2.csv", "source;target;lanes\nb;z;2\n");
    for job in ["wcc", "pagerank", "sssp -p source=a"] {
        for format in ["csv", "graphml"] {
            assert_same(
                &server,
                &folder,
                &format!("run {job} --input edges.csv --skip-bad-rows --output-format {format}"),
            )
            .succeeded();
        }
    }
    let job = server.submit("wcc", &server.get("graphs").each("id")[0]);
    server.ended(&job);
    server.get(&format!("jobs/{job}/result?format=gexf")).refused(400, &["keep_edges"]);
    let line = format!(
        "echo d | '{}' run bfs -p source=@/dev/stdin --input edges.csv --server {}",
        crate::support::binary().display(),
        server.url
    );
    let mut shell = std::process::Command::new("sh");
    let listed = Outcome::of(server.aim(shell.args(["-c", &line]).current_dir(folder.path("")))).succeeded();
    assert_eq!(listed.column("depth"), ["", "", "", "0", "1"]);
    assert_same(
        &server,
        &folder,
        "run traffic.wasm -p destination=z --input parts --vertices places.csv --column capacity=3 --edge-output -",
    )
    .succeeded();
    let mut piped = folder.command(&format!("run wcc --input - --server {}", server.url));
    let piped = Outcome::of(server.aim(&mut piped).stdin(File::open(folder.path("edges.csv")).unwrap())).succeeded();
    assert_eq!(piped.column("component"), ["a"; 5]);
}

fn failures_have_the_same_message_and_code() {
    let (server, folder) = (Server::start(""), Folder::with_edges(EDGES));
    folder.write("unruly.wasm", UNRULY);
    folder.write("bad.csv", "source,target,weight\na,b,1\nb,c,x\n");
    folder.write("ragged.csv", "source,target\na,b\nc\n");
    folder.write("out.csv", "as it was");
    let failures = [
        ("unruly.wasm -p fault=panic --input edges.csv", 1),
        ("pagerank --max-supersteps 2 --input edges.csv", 1),
        ("unruly.wasm -p fault=leak --memory 64MiB --input edges.csv", 1),
        ("bfs -p source=nobody --input edges.csv", 2),
        ("bfs --input edges.csv", 2),
        ("pagerank --input bad.csv", 2),
        ("wcc --input ragged.csv", 2),
        ("wcc --input missing.csv", 2),
        ("edges.csv --input edges.csv", 2),
        ("wcc --input edges.csv --carry age", 2),
    ];
    for (job, code) in failures {
        assert_same(&server, &folder, &format!("run {job} --output out.csv")).failed(code, &[]);
    }
    assert_eq!(folder.read("out.csv"), "as it was");
}

fn only_what_the_server_lacks_is_uploaded() {
    let (server, folder) = (Server::start(""), Folder::with_edges(&chain(1000)));
    folder.write("unruly.wasm", UNRULY);
    folder.write("copy.csv", chain(1000));
    for job in ["unruly.wasm --input edges.csv", "unruly.wasm --input copy.csv", "wcc --input edges.csv"] {
        server.run(&folder, &format!("run {job}")).succeeded();
    }
    let sent = format!("graphhost_uploaded_bytes_total {}\n", UNRULY.len() + chain(1000).len());
    assert!(server.get("/metrics").text().contains(&sent));
    assert_eq!(server.get("graphs").each("id"), [server.graph(&chain(1000))]);
}

fn ctrl_c_cancels_the_job() {
    let (server, folder) = (Server::start(""), Folder::with_edges(EDGES));
    folder.write("unruly.wasm", UNRULY);
    let line = format!("run unruly.wasm -p fault=loop --call-timeout 1h --input edges.csv --server {}", server.url);
    let mut client = server
        .aim(&mut folder.command(&line))
        .stderr(File::create(folder.path("said")).unwrap())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| folder.read("said").contains("Read 6 vertices").then_some(()));
    send_signal("INT", client.id());
    assert_eq!(wait(&mut client).code(), Some(130));
    server.until(&server.get("jobs").each("id")[0], "cancelled");
}

fn a_server_that_is_wrongly_named_is_explained() {
    let (mut server, folder) = (Server::start(""), Folder::with_edges(EDGES));
    let run = |url: &str, token: &str| {
        Outcome::of(folder.command(&format!("run wcc --input edges.csv --server {url}")).env("GRAPHHOST_TOKEN", token))
    };
    run(&server.url, "").failed(2, &["GRAPHHOST_TOKEN"]);
    run(&server.url, "wrong").failed(2, &["token is wrong"]);
    run(server.url.trim_start_matches("http://"), &server.token).failed(2, &["http://"]);
    run(&format!("{}/", server.url), &server.token).succeeded();
    server.kill();
    run(&server.url, "any").failed(1, &["connection", &server.url]);
}

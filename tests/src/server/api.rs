//! The calls, and what they refuse.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use super::harness::{Caller, EDGES, Server, assert_has};
use crate::examples::{PLACES, ROADS, with_examples};
use crate::sandbox::UNRULY;
use crate::support::eventually;

pub fn trials() -> Vec<Trial> {
    trials![
        an_upload_is_addressed_by_its_content,
        a_job_goes_from_uploads_to_a_result,
        a_form_brings_edges_and_vertices,
        bad_requests_get_the_command_lines_messages,
        a_fault_that_only_some_algorithms_mind_fails_only_their_jobs,
        events_tell_all_of_a_job_also_after_it_has_ended,
        jobs_are_listed_newest_first_and_in_pages,
        what_a_job_needs_cannot_be_deleted_and_results_outlive_it,
        the_document_describes_every_call,
        metrics_and_the_log_count_what_happened,
    ]
}

fn an_upload_is_addressed_by_its_content() {
    let server = Server::start("");
    let first = server.post("graphs?name=edges.csv&separator=comma", EDGES).is(201);
    assert_eq!((&first.json()["vertices"], &first.json()["edges"]), (&json!(6), &json!(5)));
    assert_eq!(server.get(first.header("location")).is(200).json(), first.json());
    assert_eq!(server.post("graphs?name=other.CSV&separator=,&simple=false", EDGES).is(201).id(), first.id());
    assert_ne!(server.post("graphs?name=edges.csv&separator=,&undirected=true", EDGES).is(201).id(), first.id());
    assert_eq!(server.unruly(), server.unruly());
    assert_eq!(server.get("graphs").each("id").len(), 2);
    eventually(|| (server.objects() == 3).then_some(()));
    let names = server.get("algorithms").each("name");
    assert!(names.contains(&"pagerank".into()) && names.last().unwrap() == "unruly", "{names:?}");
}

fn a_job_goes_from_uploads_to_a_result() {
    let server = Server::start("");
    let algorithm = server.post("algorithms", UNRULY).is(201);
    assert_eq!(algorithm.json()["manifest"]["name"], "unruly");
    let graph = server.graph(EDGES);
    let job = server.submit(&algorithm.id(), &graph);
    let ended = server.ended(&job);
    assert_eq!(
        (&ended["state"], &ended["error"], &ended["stats"]["edges"]),
        (&json!("succeeded"), &Value::Null, &json!(5))
    );
    assert_eq!(server.result(&job, "").text(), "id,edges,last\na,1,c\nb,1,a\nc,1,b\nd,1,c\ne,0,\nf,1,e\n");

    let params = json!({"source": ["a", "@more"], "max-depth": 1});
    let job = server
        .ask(json!({"algorithm": "bfs", "graph": graph, "params": params, "lists": {"more": "e\n"}}))
        .is(202)
        .id();
    assert_eq!(server.result(&job, "").text(), "id,depth,previous\na,0,\nb,1,a\nc,,\nd,,\ne,0,\nf,1,e\n");
}

fn a_form_brings_edges_and_vertices() {
    let (server, folder) = (Server::start(""), with_examples(""));
    let part = |name: &str, rows: &str| {
        format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"; filename=\"{name}.csv\"\r\n\r\n{rows}\r\n")
    };
    let post = |query: &str, body: String| {
        server.send("POST", &format!("graphs?{query}"), &[("content-type", "multipart/form-data; boundary=cut")], body)
    };
    let form = part("vertices", PLACES) + &part("edges", &ROADS.replace("capacity", "lanes")) + "--cut--\r\n";
    let graph = post("column=capacity%3Dlanes", form.clone()).is(201);
    assert_eq!(
        [&graph.json()["vertex_columns"], &graph.json()["edge_columns"]],
        [&json!(["trips"]), &json!(["lanes"])]
    );
    let traffic = server.post("algorithms", std::fs::read(folder.path("traffic.wasm")).unwrap()).is(201).id();
    let job =
        server.ask(json!({"algorithm": traffic, "graph": graph.id(), "params": {"destination": "z"}})).is(202).id();
    assert_eq!(server.result(&job, "part=edges").text(), crate::examples::LOADS);
    assert_eq!(server.result(&job, "part=edges&id=z").text(), "source,target,load,fullness\nb,z,4,0.5\n");
    server.result(&server.submit("wcc", &graph.id()), "");

    post("", form[..form.len() - 20].into()).refused(400, &["form"]);
    post("", part("vertices", PLACES) + "--cut--\r\n").refused(400, &["no part named edges"]);
    post("", part("undirected", "true") + "--cut--\r\n").refused(400, &["`undirected`", "query"]);
    post("", "x".repeat(40 << 20)).refused(400, &["boundary"]);
}

fn bad_requests_get_the_command_lines_messages() {
    let server = Server::start("");
    server
        .post("graphs?name=mine.csv", "source,target\na,b\nc\n")
        .refused(400, &["mine.csv, line 3", "--skip-bad-rows"]);
    server.post("graphs?skip_bad_rows=true", "source,target\na,b\nc\n").is(201);
    for (query, words) in [
        ("undirectd=true", "undirectd"),
        ("undirected", "no value"),
        ("simple=yes", "simple"),
        ("format=csvv", "did you mean csv"),
    ] {
        server.post(&format!("graphs?{query}"), EDGES).refused(400, &[words]);
    }
    server.post("algorithms?name=mine.wasm", EDGES).refused(400, &["mine.wasm", "not a WebAssembly file"]);
    server.post("algorithms", &UNRULY[..UNRULY.len() / 2]).refused(400, &["damaged"]);

    let graph = server.graph(EDGES);
    let ask =
        |algorithm: &str, params: Value| server.ask(json!({"algorithm": algorithm, "graph": graph, "params": params}));
    ask("pagerank", json!({"dampng": 0.5})).refused(400, &["did you mean `damping`"]);
    ask("pagerank", json!({"damping": 7})).refused(400, &["from 0 to 1"]);
    ask("pagerank", json!({"seeds": []})).refused(400, &["empty"]);
    ask("pagernk", json!({})).refused(404, &["did you mean `pagerank`"]);
    server.ask(json!({"algorithm": "wcc", "graph": "none"})).refused(404, &["no graph"]);
    server.ask(json!({"algorithm": "wcc", "graph": graph, "timeout": "soon"})).refused(400, &["timeout", "30s"]);
    server.post("jobs", "{").refused(400, &["not valid"]);
    server.get("nothing").refused(404, &["openapi.json"]);
    server.call("PUT", "jobs").refused(405, &[]);

    let job = ask("bfs", json!({"source": "nobody"})).is(202).id();
    assert_eq!(server.ended(&job)["error_kind"], "usage");
    server.get(&format!("jobs/{job}/result")).refused(409, &["`nobody`, which is not a vertex"]);
    eventually(|| (server.objects() == 2).then_some(()));
}

fn a_fault_that_only_some_algorithms_mind_fails_only_their_jobs() {
    let server = Server::start("");
    for (rows, words) in [
        ("source,target,weight\na,b,1\nb,c,\n", "line 3"),
        ("source,target,weight\na,b,-1\n", "negative"),
        ("source,target,km\na,b,2\n", "--weight-column km"),
    ] {
        let graph = server.graph(rows);
        server.result(&server.submit("wcc", &graph), "");
        let job = server.ask(json!({"algorithm": "sssp", "graph": graph, "params": {"source": "a"}})).id();
        assert_has(&server.ended(&job)["error"], &["edges.csv", words]);
    }
}

fn events_tell_all_of_a_job_also_after_it_has_ended() {
    let server = Server::start("");
    let graph = server.graph(EDGES);
    let job = server.submit("pagerank", &graph);
    let (live, later) = (server.events(&job), server.events(&job));
    assert_eq!(live.last(), Some(&json!({"type": "state", "state": "succeeded", "error": null, "error_kind": null})));
    let kinds: Vec<_> = later.iter().map(|event| event["type"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["state", "state", "loaded", "phase", "phase", "progress", "phase", "state"]);
    let stats = &server.ended(&job)["stats"];
    assert_eq!(
        [&later[5]["superstep"], &later[5]["messages"], &later[5]["aggregators"]],
        [&stats["supersteps"], &stats["messages"], &stats["aggregators"]]
    );

    let chatter =
        server.ask(json!({"algorithm": server.unruly(), "graph": graph, "params": {"fault": "chatter"}})).id();
    let lines: Vec<_> = server.events(&chatter).into_iter().filter(|event| event["type"] == "log").collect();
    assert_eq!((lines.len(), &lines[0]["text"]), (10_001, &json!("one\nerror: \x1b[31mtwo")));
    let path = format!("jobs/{chatter}/events");
    let stream = server.get(&path).text();
    let last_but_one = stream.lines().filter_map(|line| line.strip_prefix("id: ")).nth_back(1).unwrap();
    assert_eq!(server.send("GET", &path, &[("last-event-id", last_but_one)], ()).text().matches("data:").count(), 2);
}

fn jobs_are_listed_newest_first_and_in_pages() {
    let server = Server::start("");
    let graph = server.graph(EDGES);
    let [first, second] = ["wcc", "lcc"].map(|name| server.submit(name, &graph));
    let running = server.endless(&graph);
    server.until(&running, "running");
    [&first, &second].iter().for_each(|job| server.until(job, "succeeded"));
    let list = |query: &str| server.get(&format!("jobs?{query}")).is(200).each("id");
    assert_eq!(list(""), [&*running, &second, &first]);
    assert_eq!(list(&format!("before={running}&limit=1")), [&*second]);
    assert_eq!(
        [list("state=running"), list("state=queued"), list("state=succeeded")],
        [vec![running], vec![], vec![second, first]]
    );
}

fn what_a_job_needs_cannot_be_deleted_and_results_outlive_it() {
    let server = Server::start("");
    let (graph, unruly) = (server.graph(EDGES), server.unruly());
    let (done, running) = (server.submit("wcc", &graph), server.endless(&graph));
    let result = server.result(&done, "").text();
    let uploads = [format!("graphs/{graph}"), format!("algorithms/{unruly}")];
    uploads.iter().for_each(|path| _ = server.call("DELETE", path).refused(409, &["has not ended"]));
    for path in [format!("jobs/{running}")].iter().chain(&uploads) {
        server.call("DELETE", path).is(204);
        server.get(path).refused(404, &[]);
    }
    assert_eq!(server.result(&done, "").text(), result);
    server.get(&format!("jobs/{done}/result?format=graphml")).refused(409, &["upload it again"]);
    server.call("DELETE", &format!("jobs/{done}")).is(204);
    assert_eq!(server.get("account").json()["stored"], 0);
    eventually(|| (server.objects() == 0).then_some(()));
}

fn the_document_describes_every_call() {
    let server = Server::start("");
    let stranger = Caller::new(&server.url, "");
    let answer = stranger.get("openapi.json").is(200);
    let (document, text) = (answer.json(), answer.text());
    for reference in text.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(document.pointer(reference).is_some(), "{reference} leads nowhere");
    }
    let paths = document["paths"].as_object().unwrap();
    let manual = include_str!("../../../docs/api.md");
    assert!(paths.contains_key("/api/v1/jobs/{id}/result") && paths.len() >= 14);
    for (path, methods) in paths {
        assert!(manual.contains(&path.replace("/api/v1", "").replace("{id}", "ID")), "the manual lacks {path}");
        for method in methods.as_object().unwrap().keys() {
            let answer = stranger.call(&method.to_uppercase(), &path.replace("{id}", "some"));
            assert_eq!(answer.status, if path == "/healthz" { 200 } else { 401 }, "{method} {path}");
        }
    }
}

fn metrics_and_the_log_count_what_happened() {
    let server = Server::start("--log-format json");
    let job = server.submit("wcc", &server.graph(EDGES));
    server.result(&job, "");
    let metrics = server.get("/metrics").is(200).text();
    for line in [
        "graphhost_jobs_ended_total{state=\"succeeded\"} 1",
        "route=\"/api/v1/jobs/{id}/result\",status=\"200\"} 1",
        "graphhost_jobs_running 0",
    ] {
        assert!(metrics.contains(line), "{line} is not in {metrics}");
    }
    server.user("ann").get("/metrics").refused(403, &["operator"]);
    let log =
        eventually(|| Some(server.folder.read("server.log")).filter(|log| log.contains("403") && log.ends_with('\n')));
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines.iter().any(|line| line["job"] == *job && line["state"] == "succeeded" && line["token"] == "operator"),
        "{log}"
    );
    assert!(!log.contains(&server.token));
}

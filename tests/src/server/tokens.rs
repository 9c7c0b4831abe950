//! Who may call, what each can see, and their quotas.

use std::io::Write;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use libtest_mimic::Trial;
use serde_json::json;

use super::harness::{Caller, EDGES, Server, announced, assert_has, chain};
use crate::support::{Folder, eventually};

pub fn trials() -> Vec<Trial> {
    trials![
        with_no_token_given_one_is_made_and_kept,
        tokens_cannot_see_each_others_uploads_or_jobs,
        a_shared_graph_can_be_used_and_not_changed,
        a_revoked_token_is_out_at_once_and_its_data_is_not_handed_on_by_accident,
        each_quota_holds_for_its_token_alone,
        one_token_cannot_take_all_the_memory_or_all_the_connections,
    ]
}

fn with_no_token_given_one_is_made_and_kept() {
    let folder = Folder::new();
    let tokens = [(); 2].map(|()| {
        let mut command = folder.command("serve --data data --listen 127.0.0.1:0");
        let (mut process, link) = announced(&folder, command.env_remove("GRAPHHOST_TOKEN"));
        let (url, token) = link.split_once("/#token=").unwrap();
        let statuses =
            [token, "", "wrong", &token[..token.len() - 1]].map(|token| Caller::new(url, token).get("jobs").status);
        process.kill().and_then(|()| process.wait()).unwrap();
        assert_eq!(statuses, [200, 401, 401, 401]);
        token.to_owned()
    });
    assert!(tokens[0] == tokens[1] && !folder.read("server.log").contains(&tokens[0]));
    for name in ["data", "data/token", "data/graphhost.sqlite", "data/objects"] {
        assert_eq!(folder.path(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
    assert!(folder.run("serve --help").stdout.contains("127.0.0.1:8080]"));
}

fn tokens_cannot_see_each_others_uploads_or_jobs() {
    let server = Server::start("");
    let (ann, bob) = (server.user("ann"), server.user("bob"));
    let (graph, algorithm) = (ann.graph(EDGES), ann.unruly());
    let (done, running) = (ann.submit("wcc", &graph), ann.endless(&graph));
    ann.ended(&done);
    for other in [&bob, &server.operator] {
        let of_jobs = [&done, &running]
            .map(|job| ["", "/result", "/events", "/subgraph"].map(|part| format!("jobs/{job}{part}")));
        let members = [
            format!("graphs/{graph}"),
            format!("algorithms/{algorithm}"),
            format!("jobs/{done}"),
            format!("jobs/{running}"),
        ];
        of_jobs.as_flattened().iter().chain(&members).for_each(|path| _ = other.get(path).refused(404, &[]));
        members.iter().for_each(|path| _ = other.call("DELETE", path).refused(404, &[]));
        other.call("POST", &format!("jobs/{running}/cancel")).refused(404, &[]);
        other.call("PUT", &format!("graphs/{graph}/shared")).refused(404, &[]);
        other.ask(json!({"algorithm": "wcc", "graph": graph})).refused(404, &[]);
        assert_eq!([other.get("graphs").json(), other.get("jobs").json()], [json!([]), json!([])]);
        assert!(!other.get("algorithms").each("id").contains(&algorithm));
    }
    assert_eq!(bob.graph(EDGES), graph);
    bob.call("DELETE", &format!("graphs/{graph}")).is(204);
    ann.result(&ann.submit("wcc", &graph), "");
    assert_ne!(ann.state(&running), "cancelled");
}

fn a_shared_graph_can_be_used_and_not_changed() {
    let server = Server::start("");
    let (ann, graph) = (server.user("ann"), server.graph(EDGES));
    server.call("PUT", &format!("graphs/{graph}/shared")).is(204);
    assert_eq!(ann.get("graphs").json()[0]["own"], false);
    let job = ann.submit(&ann.unruly(), &graph);
    ann.result(&job, "format=graphml");
    for path in [format!("graphs/{graph}"), format!("graphs/{graph}/shared")] {
        ann.call("DELETE", &path).refused(403, &[]);
    }
    server.call("DELETE", &format!("graphs/{graph}/shared")).is(204);
    ann.get(&format!("graphs/{graph}")).refused(404, &[]);
    ann.get(&format!("jobs/{job}/subgraph")).refused(409, &[]);
    ann.result(&job, "");
}

fn a_revoked_token_is_out_at_once_and_its_data_is_not_handed_on_by_accident() {
    let server = Server::start("");
    let ann = server.user("ann --storage 1MiB");
    let graph = ann.graph(EDGES);
    let listed = server.folder.run("token list --data data").succeeded().stdout;
    assert!(listed.starts_with("ann ") && listed.contains("of 1.0 MiB") && !listed.contains(&ann.token), "{listed}");
    ann.endless(&graph);
    server.folder.run("token revoke ann --data data").succeeded();
    eventually(|| server.get("/metrics").text().contains("state=\"cancelled\"").then_some(()));
    ann.get("graphs").refused(401, &["revoked"]);
    server.folder.run("token revoke ann --data data").failed(2, &["no token"]);
    server.folder.run("token create ann --data data").failed(2, &["--replace"]);
    server.folder.run("token create operator --data data").failed(2, &["name"]);
    server.folder.run("token list --data nowhere").failed(2, &["--data"]);
    assert_eq!(server.user("ann --replace").get("graphs").each("id"), [graph]);
}

fn each_quota_holds_for_its_token_alone() {
    let server = Server::start("");
    let (ann, bob) = (server.user("ann --storage 200KiB --jobs 1 --memory 64MiB"), server.user("bob"));
    let unread = ann.post("graphs", chain(100_000)).refused(413, &["quota of 200.0 KiB"]);
    assert_eq!(unread.header("connection"), "close");
    ann.post("graphs", chain(10_000)).refused(413, &["the graph would pass"]);
    let large = bob.graph(&chain(100_000));
    bob.call("PUT", &format!("graphs/{large}/shared")).is(204);
    assert_has(&ann.ended(&ann.submit("wcc", &large))["error"], &["the result would pass", "quota"]);
    eventually(|| (server.objects() == 1).then_some(()));
    ann.ask(json!({"algorithm": "wcc", "graph": large, "memory": "65MiB"})).refused(400, &["64.0 MiB"]);

    let graph = ann.graph(EDGES);
    ann.endless(&graph);
    ann.ask(json!({"algorithm": "wcc", "graph": graph})).refused(429, &["quota is 1"]);
    bob.result(&bob.submit("wcc", &large), "");
}

fn one_token_cannot_take_all_the_memory_or_all_the_connections() {
    let server = Server::start("--memory 2GiB --max-connections 16");
    let (ann, bob) = (server.user("ann"), server.user("bob"));
    let hog = |memory: &str| {
        let (algorithm, graph) = (ann.unruly(), ann.graph(EDGES));
        ann.ask(json!({"algorithm": algorithm, "graph": graph, "params": {"fault": "loop"}, "call_timeout": "1h", "memory": memory}))
    };
    hog("1GiB").refused(400, &["768.0 MiB"]);
    hog("768MiB").is(202);
    let request = json!({"algorithm": bob.unruly(), "graph": bob.graph(EDGES), "memory": "768MiB"});
    bob.result(&bob.ask(request).is(202).id(), "");

    let head = format!(
        "POST /api/v1/jobs HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {}\r\nContent-Length: 9\r\n\r\n",
        ann.token
    );
    let _unfinished = [(); 4].map(|()| {
        let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        stream.write_all(head.as_bytes()).map(|()| stream).unwrap()
    });
    eventually(|| (ann.post("jobs", "{}").status == 429).then_some(()));
    bob.post("jobs", "{}").refused(400, &[]);
}

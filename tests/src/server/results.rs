//! Pages of a result, and parts of a graph.

use std::collections::BTreeSet;

use libtest_mimic::Trial;
use serde_json::{Value, json};

use super::harness::{EDGES, Server, chain, each};
use crate::support::eventually;

pub fn trials() -> Vec<Trial> {
    trials![
        rows_are_filtered_then_ordered_then_paged,
        pages_add_up_to_the_whole_of_a_large_result,
        a_neighbourhood_has_its_vertices_results_and_edges,
        a_subgraph_is_bounded_and_has_every_edge_between_its_vertices,
        results_expire_only_if_the_operator_says_so,
    ]
}

fn rows_are_filtered_then_ordered_then_paged() {
    let server = Server::start("");
    let job = server.ask(json!({"algorithm": "sssp", "graph": server.graph(EDGES), "params": {"source": "b"}})).id();
    let pages = [
        ("", "abcdef", 6),
        ("offset=1&limit=2", "bc", 6),
        ("offset=9", "", 6),
        ("top=3", "bca", 3),
        ("top=3&offset=2&limit=5", "a", 3),
        ("sort=distance&order=desc", "dacbef", 6),
        ("sort=previous&limit=3", "cad", 6),
        ("sort=id&order=desc&offset=4", "ba", 6),
        ("id=d&id=a,c&top=2", "ca", 2),
        ("id=f,a", "af", 2),
    ];
    for (query, ids, total) in pages {
        let page = server.result(&job, &format!("format=json&{query}"));
        assert_eq!(
            (page.each("id").concat(), page.header("x-total-count")),
            (ids.into(), &*total.to_string()),
            "{query}"
        );
    }
    let faults = [
        ("sort=distanse", "did you mean `distance`"),
        ("id=zed", "`zed`"),
        ("format=gml", "does not hold results"),
        ("format=gexf&limit=1", "whole graph"),
        ("part=edges", "no result for each edge"),
        ("order=desc", "sort"),
        ("limit=-1", "limit"),
    ];
    for (query, words) in faults {
        server.get(&format!("jobs/{job}/result?{query}")).refused(400, &[words]);
    }
}

fn pages_add_up_to_the_whole_of_a_large_result() {
    let server = Server::start("");
    let job = server.submit("pagerank", &server.graph(&chain(50_000)));
    for order in ["", "sort=rank&order=desc"] {
        let page =
            |offset: usize| server.result(&job, &format!("format=jsonl&{order}&offset={offset}&limit=20000")).text();
        let whole = server.result(&job, &format!("format=jsonl&{order}")).text();
        assert!(whole.lines().count() == 50_001 && [0, 20_000, 40_000].map(page).concat() == whole, "{order}");
    }
}

fn a_neighbourhood_has_its_vertices_results_and_edges() {
    let server = Server::start("");
    let job = server.submit("wcc", &server.graph(EDGES));
    server.ended(&job);
    let around = |query: &str| server.get(&format!("jobs/{job}/subgraph?{query}")).is(200).json();
    let vertices = json!([{"id": "d", "component": "a"}, {"id": "c", "component": "a"}]);
    let edges = json!([{"source": "c", "target": "d", "weight": 4.0}]);
    assert_eq!(around("around=d"), json!({"directed": true, "truncated": false, "vertices": vertices, "edges": edges}));
    assert_eq!(each(&around("around=d&hops=9")["vertices"], "id").len(), 4);
    assert_eq!(around("around=d&hops=2&limit=3")["truncated"], true);
    assert_eq!(each(&around("limit=4")["vertices"], "id").concat(), "abcd");
    server.get(&format!("jobs/{job}/subgraph?around=zed")).refused(400, &["`zed`"]);
    server.get(&format!("jobs/{job}/subgraph?limit=9999999")).refused(400, &["at most"]);
}

fn a_subgraph_is_bounded_and_has_every_edge_between_its_vertices() {
    let server = Server::start("");
    server.folder.run("generate kronecker --scale 10 --output edges.csv").succeeded();
    let rows = server.folder.read("edges.csv");
    for undirected in [false, true] {
        let graph = server.post(&format!("graphs?name=a.csv&undirected={undirected}"), &rows).is(201).id();
        let get = |query: &str| server.get(&format!("graphs/{graph}/subgraph?limit=60&{query}")).is(200).json();
        let pair = |from: &str, to: &str| {
            if undirected && to < from { format!("{to},{from}") } else { format!("{from},{to}") }
        };
        let edges = |part: &Value| -> Vec<_> {
            each(&part["edges"], "source")
                .iter()
                .zip(each(&part["edges"], "target"))
                .map(|(from, to)| pair(from, &to))
                .collect()
        };
        for pick in ["pick=top", "pick=sample&seed=1", &format!("around={}&hops=3", rows.lines().last().unwrap())] {
            let part = get(&format!("{pick}&edge-limit=100000"));
            let ids: BTreeSet<_> = each(&part["vertices"], "id").into_iter().collect();
            let all = rows.lines().skip(1).filter_map(|row| row.split_once(','));
            let mut expected: Vec<_> = all
                .filter(|(from, to)| ids.contains(*from) && ids.contains(*to))
                .map(|(from, to)| pair(from, to))
                .collect();
            let mut found = edges(&part);
            assert_eq!(edges(&get(&format!("{pick}&edge-limit=7"))), found[..7]);
            [&mut expected, &mut found].into_iter().for_each(|edges| edges.sort());
            assert!(ids.len() == 60 && part["truncated"] == true && found == expected, "{pick}");
        }
        assert_ne!(get("pick=sample&seed=1"), get("pick=sample&seed=2"));
    }
}

fn results_expire_only_if_the_operator_says_so() {
    let mut server = Server::start("");
    let graph = server.graph(&chain(20_000));
    let job = server.submit("wcc", &graph);
    assert_eq!((&server.ended(&job)["expires_at"], server.objects()), (&Value::Null, 2));
    server.kill();
    server.restart("--keep-results 1h");
    assert!(server.ended(&job)["expires_at"].as_str() > server.ended(&job)["finished_at"].as_str());
    server.kill();
    server.restart("--keep-results 1ms");
    eventually(|| (server.get(&format!("jobs/{job}")).status == 404 && server.objects() == 1).then_some(()));
    server.get(&format!("graphs/{graph}")).is(200);
}

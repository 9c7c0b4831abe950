//! Taking turns, progress and cancelling.

use libtest_mimic::Trial;
use serde_json::json;

use super::harness::{EDGES, Server, assert_has};
use crate::support::eventually;

pub fn trials() -> Vec<Trial> {
    trials![a_short_job_passes_long_ones, a_job_waits_for_memory, progress_is_live_and_cancelling_ends_the_work]
}

fn a_short_job_passes_long_ones() {
    let server = Server::start("--jobs 1");
    let graph = server.graph(EDGES);
    let [first, second] = [(); 2].map(|()| server.endless(&graph));
    [&first, &second].iter().for_each(|job| server.until(job, "running"));
    server.result(&server.submit("wcc", &server.graph("source,target\nx,y\n")), "");
    assert_eq!([server.state(&first), server.state(&second)], ["running", "queued"]);
    server.call("POST", &format!("jobs/{first}/cancel")).is(200);
    server.until(&second, "running");
}

fn a_job_waits_for_memory() {
    let server = Server::start("--memory 1GiB");
    let graph = server.graph(EDGES);
    let ask = |algorithm: &str, params, memory: &str| {
        server.ask(
            json!({"algorithm": algorithm, "graph": graph, "params": params, "memory": memory, "call_timeout": "1h"}),
        )
    };
    ask("wcc", json!({}), "1GiB").refused(400, &["768.0 MiB", "--memory"]);
    let holder = ask(&server.unruly(), json!({"fault": "loop"}), "500MiB").id();
    let waiter = ask("wcc", json!({}), "500MiB").id();
    server.result(&server.submit("wcc", &graph), "");
    assert_eq!([server.state(&holder), server.state(&waiter)], ["running", "queued"]);
    server.call("DELETE", &format!("jobs/{holder}")).is(204);
    server.result(&waiter, "");
}

fn progress_is_live_and_cancelling_ends_the_work() {
    let server = Server::start("");
    let request = json!({"algorithm": server.unruly(), "graph": server.graph(EDGES), "params": {"fault": "insomnia"}, "max_supersteps": u64::MAX});
    let job = server.ask(request).is(202).id();
    let progress = |past: u64| {
        eventually(|| {
            Some(server.get(&format!("jobs/{job}")).json()["progress"].clone())
                .filter(|now| now["superstep"].as_u64() > Some(past))
        })
    };
    let first = progress(0);
    assert_eq!(progress(first["superstep"].as_u64().unwrap())["active"], 6);
    let busy = server.workers().len();
    for _ in 0..2 {
        assert_eq!(server.call("POST", &format!("jobs/{job}/cancel")).is(200).json()["state"], "cancelled");
    }
    eventually(|| (server.workers().len() < busy).then_some(()));
    assert_has(&server.events(&job).last().unwrap()["state"], &["cancelled"]);
    server.get(&format!("jobs/{job}/result")).refused(409, &["cancelled"]);
}

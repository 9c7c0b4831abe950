//! What is particular to Redis, checked with `redis-cli`.

use libtest_mimic::Trial;

use super::service::{Kind, PASSWORD, Service, free_port, with_certificates};
use crate::support::Folder;

pub fn trials() -> Vec<Trial> {
    trials![hashes_are_read_by_a_pattern, a_table_has_goras_layout, tls_checks_the_server]
}

fn hashes_are_read_by_a_pattern() {
    let (store, folder) = (Service::start(Kind::Redis), Folder::new());
    let chain = String::from_iter((0..5000).map(|n| format!("HSET edge:{n} from {n} to {}\n", n + 1)));
    store.redis_cli(&format!("{chain}SET edge:count 5000\nHSET other from 1 to 0"));
    let run = |more: &str| folder.run(&format!("run sssp -p source=0 -i {}?match=edge:*{more}", store.database()));
    assert_eq!(run("").succeeded().said(&["5,000"]).column("distance")[5000], "5000.0");
    store.redis_cli("HDEL edge:77 to");
    run("").failed(2, &["key `edge:77`", "the target has no value"]);
    folder.run(&format!("run wcc -i {}", store.url("edge"))).failed(2, &["`edge.index`", "match="]);
    folder.run(&format!("run wcc -i {}", store.url("edge").replace(PASSWORD, "wrong"))).failed(2, &["WRONGPASS"]);
}

fn a_table_has_goras_layout() {
    let (store, folder) = (Service::start(Kind::Redis), Folder::with_edges("source,target\n-1,2\n3,2\n"));
    folder.run(&format!("run bfs -p source=-1 -i edges.csv -o {}", store.url("hops"))).succeeded();
    let found = store.redis_cli("ZRANGE hops.index 0 -1 WITHSCORES\nHGETALL hops.{2}\nHGETALL hops.{3}\nDBSIZE");
    assert_eq!(found, "-1 -1 2 2 3 3 id 2 depth 1 previous -1 id 3 4");

    store.redis_cli("HSET mine.{2} depth deep");
    folder.run(&format!("run bfs -p source=-1 -i edges.csv -o {}", store.url("mine"))).failed(2, &["exists already"]);

    // A weight that only a late row has must not be missed, nor a row among many of one score.
    let row = |n| format!("HSET e.{{{n}}} src {n} dst 0\nZADD e.index {} {n}\n", n / 2500);
    store.redis_cli(&(String::from_iter((0..6000).map(row)) + "HSET e.{5999} weight 2"));
    folder.run(&format!("run pagerank -i {}", store.url("e"))).failed(2, &["`e.{5999}`", "fields="]);
    folder
        .run(&format!("run pagerank -i {}&fields=src,dst", store.url("e")))
        .succeeded()
        .said(&["6,000 vertices", "6,000 directed"]);
}

fn tls_checks_the_server() {
    let port = free_port();
    let flags =
        format!("--tls-port {port} --tls-cert-file server.pem --tls-key-file server.key --tls-ca-cert-file ca.pem");
    let store = Service::start_in(with_certificates(), Kind::Redis, &flags);
    store.redis_cli("HSET edge from 1 to 2");
    let url = store.database_at(port).replace("redis:", "rediss:") + "?match=edge&cert=server.pem&key-file=server.key";
    assert_eq!(store.folder.run(&format!("run wcc -i {url}&cacert=ca.pem")).succeeded().column("id"), ["1", "2"]);
    store.folder.run(&format!("run wcc -i {url}&cacert=other.pem")).failed(1, &["certificate"]);
}

//! The stores that a server offers by name.

use libtest_mimic::Trial;
use serde_json::json;

use super::service::{DATABASES, Kind, PASSWORD, Service};
use super::{on_each, sql};
use crate::server::Server;
use crate::support::Folder;

pub fn trials() -> Vec<Trial> {
    let mut all = trials![a_token_gets_only_what_the_operator_names];
    all.extend(on_each(
        &DATABASES,
        module_path!(),
        "a_table_goes_in_and_a_result_out",
        a_table_goes_in_and_a_result_out,
    ));
    all
}

fn a_table_goes_in_and_a_result_out(kind: Kind) {
    let (mut store, folder) = (Service::start(kind), Folder::with_edges("source,target,weight\n1,2,0.1\n2,b,2\n"));
    folder.write("people.csv", "id,first name\n1,Ana\nalone,\n");
    let (edges, people) = (store.url("edges"), store.url("people"));
    folder
        .run(&format!("convert -i edges.csv --vertices people.csv -o {edges} --output-vertices {people}"))
        .succeeded();
    let expected = folder.run("run pagerank -i edges.csv --vertices people.csv --reverse --carry all").succeeded();
    let settings = if kind == Kind::MongoDb { "?serverSelectionTimeoutMS=2000" } else { "" };
    folder.write("stores.toml", format!("[main]\nurl = '{}{settings}'\nwritable = true", store.database()));
    let server = Server::start_in(folder, "--stores stores.toml");

    let import = || {
        server.post("stores/main/graphs?reverse=true", json!({"table": "edges", "vertex_table": "people"}).to_string())
    };
    let job = server.submit("pagerank", &import().is(201).id());
    assert_eq!(server.result(&job, "carry=all").text(), expected.stdout);
    let export = |mode: &str| {
        server.post(
            &format!("jobs/{job}/export"),
            json!({"store": "main", "table": "ranks", "write_mode": mode}).to_string(),
        )
    };
    assert_eq!(export("create").is(200).json(), json!({"rows": 4}));
    export("create").refused(400, &["main/ranks", "exists already"]);
    export("replace").is(200);
    let stored = server.folder.run(&format!("run wcc -i edges.csv --carry rank --vertices {}", store.url("ranks")));
    assert_eq!(stored.succeeded().numbers("rank"), expected.numbers("rank"));
    server.run(&server.folder, &format!("run wcc -i {edges}")).failed(2, &["--server takes files"]);

    if kind != Kind::Sqlite {
        store.kill();
        assert!(!import().refused(502, &["main/edges"]).text().contains("127.0.0.1"));
    }
    assert!(!server.folder.read("server.log").contains(PASSWORD));
}

fn a_token_gets_only_what_the_operator_names() {
    let folder = Folder::new();
    sql(&folder, "CREATE TABLE edges (src TEXT, dst TEXT); INSERT INTO edges VALUES ('1', '2')");
    let stores = "[roads]\nurl = 'sqlite:graph.db?table=edges'\n[all]\nurl = 'sqlite:graph.db'\ntokens = ['ana']";
    folder.write("stores.toml", stores);
    folder.write("broken.toml", format!("[a]\nurl = 'postgres://ana:{PASSWORD}@host"));
    assert!(!folder.run("serve --data data --stores broken.toml").failed(2, &["line 2"]).stderr.contains(PASSWORD));
    let server = Server::start_in(folder, "--stores stores.toml");
    let (ana, ben) = (server.user("ana"), server.user("ben"));
    assert_eq!(ana.get("stores").each("name"), ["all", "roads"]);
    assert_eq!(
        ben.get("stores").json(),
        json!([{"name": "roads", "kind": "sqlite", "writable": false, "has_tables": false}])
    );
    ben.post("stores/all/graphs", r#"{"table": "edges"}"#).refused(404, &["no store"]);
    ben.post("stores/roads/graphs", r#"{"table": "sqlite_schema"}"#).refused(400, &["is one table"]);
    ana.post("stores/all/graphs", r#"{"query": "select 1, 2"}"#).refused(400, &["query"]);
    let refusal = ana.post("stores/all/graphs", r#"{"table": "x&query=select 1, 2"}"#).refused(400, &["no such table"]);
    assert!(!refusal.text().contains("graph.db"));

    let graph = ben.post("stores/roads/graphs", "{}").is(201).id();
    assert_eq!(ben.post("stores/roads/graphs", "{}").id(), graph);
    let job = ben.submit("wcc", &graph);
    server.folder.write("result.avro", ben.result(&job, "format=avro").bytes);
    assert_eq!(super::avro::records(&server.folder, "result.avro")[0]["id"], "1");
    ben.post(&format!("jobs/{job}/export"), r#"{"store": "roads"}"#).refused(403, &["only for reading"]);
}

//! Records by Gora's three files, and the conformance of each back end.

use std::sync::Arc;

use graphhost_stores::{AvroStore, DataStore, Gora, KeyKind, MemoryStore, conformance};
use libtest_mimic::Trial;
use mongodb::bson::doc;
use serde_json::json;

use super::service::{DATABASES, Kind, PASSWORD, Service, free_port};
use super::{avro, needing, on_each, sqlite};
use crate::support::{Folder, repository, trial};

pub fn trials() -> Vec<Trial> {
    let each = |name, test| on_each(&DATABASES, module_path!(), name, test);
    let mut all =
        trials![memory_and_avro_conform, the_slides_job_runs_on_avro_files, what_is_not_provided_is_refused_by_name];
    all.extend(each("the_back_end_conforms", |kind| conforms(&Service::start(kind), "")));
    all.extend(each("the_slides_job_runs", the_slides_job_runs));
    all.extend(each("vertex_records_hold_their_edges", vertex_records_hold_their_edges));
    let multikey = || conforms(&Service::start(Kind::Redis), "gora.datastore.redis.storage=MULTIKEY");
    all.push(needing(Kind::Redis, trial(module_path!(), "a_key_for_each_field_conforms", multikey)));
    all.push(needing(Kind::Redis, trial(module_path!(), "the_master_is_found", the_master_is_found)));
    all
}

fn properties(store: &Service) -> String {
    let address = format!("127.0.0.1:{}", store.port);
    match store.kind {
        Kind::Sqlite => format!("gora.sqlstore.jdbc.url=jdbc:{}\n", store.database()),
        Kind::Postgres => {
            let login = format!("gora.sqlstore.jdbc.user=ana\ngora.sqlstore.jdbc.password={PASSWORD}");
            format!("gora.sqlstore.jdbc.url=jdbc:postgresql://{address}/postgres\n{login}\n")
        }
        Kind::Redis => format!("gora.datastore.redis.address={address}\ngora.datastore.redis.password={PASSWORD}\n"),
        _ => format!("gora.mongodb.servers={address}\ngora.mongodb.db=graphs\ngora.mongodb.writeconcern=MAJORITY\n"),
    }
}

/// A class whose table has its name. Each field's column is its name after `c_`, and in a document inside `in`.
fn class(kind: Kind, name: &str, key: &str, fields: &str) -> String {
    let field = |name: &str| match (kind, name) {
        (Kind::MongoDb, _) => format!(r#"<field name="{name}" docfield="in.{name}"/>"#),
        (Kind::Redis, "tags" | "edges") => format!(r#"<field name="{name}" column="c_{name}" type="HASH"/>"#),
        (Kind::Redis, "links") => format!(r#"<field name="{name}" column="c_{name}" type="LIST"/>"#),
        _ => format!(r#"<field name="{name}" column="c_{name}"/>"#),
    };
    let (place, key_column) = match kind {
        Kind::MongoDb => ("document", ""),
        Kind::Redis => (r#"database="1" prefix"#, ""),
        _ => ("table", r#"<primarykey column="k"/>"#),
    };
    let fields = String::from_iter(fields.split(' ').map(field));
    format!(
        r#"<class name="org.example.{name}" keyClass="java.lang.{key}" {place}="{name}{key}">{key_column}{fields}</class>"#
    )
}

fn conforms(store: &Service, more: &str) {
    let folder = Folder::new();
    // In SQLite's other modes, a snapshot holds writers off.
    super::sql(&store.folder, "PRAGMA journal_mode = wal");
    folder.write("sample.avsc", conformance::SCHEMA);
    folder.write("gora.properties", properties(store) + more);
    conformance::check(|schema| {
        let key = if schema.key == KeyKind::Text { "String" } else { "Long" };
        let class = class(store.kind, "Sample", key, "id count share rough flag note blob tags links");
        folder.write("mapping.xml", format!("<gora-otd>{class}</gora-otd>"));
        let [mapping, properties] = ["mapping.xml", "gora.properties"].map(|name| Some(folder.path(name)));
        Gora { schema: folder.path("sample.avsc"), mapping, properties, location: None, is_output: true }
            .open()
            .unwrap()
    });
}

fn memory_and_avro_conform() {
    let (folder, memories) = (Folder::new(), [(); 2].map(|()| std::sync::OnceLock::<Arc<dyn DataStore>>::new()));
    conformance::check(|schema| {
        memories[schema.key as usize].get_or_init(|| Arc::new(MemoryStore::new(schema))).clone()
    });
    conformance::check(|schema| Arc::new(AvroStore::new(folder.path("container.avro"), schema)));
    conformance::check(|schema| Arc::new(AvroStore::bare(folder.path("bare"), schema)));
}

/// With the schemas of the manual's example, and `chain.csv`.
fn with_schemas() -> Folder {
    let folder = Folder::new();
    for name in ["GEdge.avsc", "GEdgeResult.avsc", "GVertex.avsc"] {
        folder.write(name, std::fs::read(repository().join("examples/gora").join(name)).unwrap());
    }
    folder.write(
        "chain.csv",
        String::from("source,target,weight\n") + &String::from_iter((0..12).map(|n| format!("{n},{},1.5\n", n + 1))),
    );
    folder
}

const EDGE_FIELDS: &str = "edgeId edgeWeight vertexInId vertexOutId label";

fn the_slides_job_runs(kind: Kind) {
    let (store, folder) = (Service::start(kind), with_schemas());
    folder.write("gora.properties", properties(&store));
    let files = "--mapping mapping.xml --properties gora.properties";
    // The text keys are `0-1`, `1-2` and so on, and `10-11` is the last in the range.
    for (key, range, expected) in
        [("String", "0 --end-key 10-11", "0 1 2 10 11"), ("Long", "-5 --end-key 10", "0 1 2 3 4 5 6 7 8 9 10")]
    {
        let classes = ["GEdge", "GEdgeResult"].map(|name| class(kind, name, key, EDGE_FIELDS)).concat();
        folder.write("mapping.xml", format!("<?xml version=\"1.0\"?>\n<gora-otd>{classes}</gora-otd>"));
        folder.run(&format!("convert -i chain.csv --output-schema GEdge.avsc {files}")).succeeded();
        let job = format!("run sssp -p source=0 --schema GEdge.avsc {files} --start-key {range}");
        assert_eq!(folder.run(&job).succeeded().column("id").join(" "), expected);
        folder.run(&format!("{job} --output-schema GEdgeResult.avsc")).succeeded();
        folder.run(&format!("{job} --output-schema GEdgeResult.avsc")).failed(2, &["exists already"]);
        folder.run(&format!("{job} --output-schema GEdgeResult.avsc --write-mode replace")).succeeded();
        folder
            .run(&format!("{job} --output-schema GEdge.avsc --write-mode upsert"))
            .failed(2, &["only records of vertices"]);
        folder.run(&format!("{job} --output-schema GEdge.avsc --write-mode replace")).failed(2, &["replace the input"]);
    }
    let select = r#"SELECT "c_vertexInId" || ' ' || "c_vertexOutId" || ' ' || "c_edgeWeight" || ' ' || c_label FROM "GEdgeResultString" WHERE k = '1-2'"#;
    let found = match kind {
        Kind::Sqlite => sqlite::text(&store.folder, select),
        Kind::Postgres => store.psql(select),
        Kind::Redis => store.redis_cli("HMGET GEdgeResultString.{1-2} c_vertexInId c_vertexOutId c_edgeWeight c_label"),
        _ => {
            let record = super::mongodb::find(&store, "GEdgeResultString", doc! { "_id": "1-2" });
            let field = |name| record.get_document("in").unwrap().get(name).unwrap().to_string().replace('"', "");
            ["vertexInId", "vertexOutId", "edgeWeight", "label"].map(field).join(" ")
        }
    };
    assert_eq!(found, "1 2 1.5 3.0");
}

fn vertex_records_hold_their_edges(kind: Kind) {
    let (store, folder) = (Service::start(kind), with_schemas());
    folder.write(
        "mapping.xml",
        format!("<gora-orm>{}</gora-orm>", class(kind, "GVertex", "String", "vertexId vertexValue edges")),
    );
    folder.write("gora.properties", properties(&store) + "gora.datastore.redis.storage=MULTIKEY");
    let files = "--mapping mapping.xml --properties gora.properties";
    folder.run(&format!("run sssp -p source=1 -i chain.csv --output-schema GVertex.avsc {files}")).succeeded();
    let read = format!("--schema GVertex.avsc {files} --carry vertexValue");
    let some = folder.run(&format!("run sssp -p source=0 {read} --start-key 0 --end-key 10")).succeeded();
    assert_eq!(some.column("id"), ["0", "1", "2", "10", "11"]);
    assert_eq!(some.column("distance"), ["0.0", "1.5", "3.0", "", ""]);
    assert_eq!(some.numbers("vertexValue"), [Some(f64::INFINITY), Some(0.0), None, Some(13.5), None]);

    // An upsert from some records, read both ways, leaves every edge as it was.
    let back = "--output-schema GVertex.avsc --write-mode upsert --undirected --start-key 3 --end-key 4";
    folder.run(&format!("run bfs -p source=5 --schema GVertex.avsc {files} {back}")).succeeded();
    let all = folder.run(&format!("run bfs -p source=0 {read}")).succeeded().said(&["12 directed edges"]);
    assert_eq!(all.column("vertexValue")[2..7], ["1.5", "2.0", "1.0", "0.0", "7.5"]);
    folder.write("large.csv", "source,target\n16777217,x\n");
    let groups = format!("run wcc -i large.csv --output-schema GVertex.avsc {files} --write-mode replace");
    folder.run(&groups).failed(2, &["`16777217` does not fit"]);
    if kind == Kind::Redis {
        folder.write("single.properties", properties(&store));
        folder
            .run("run wcc --schema GVertex.avsc --mapping mapping.xml --properties single.properties")
            .failed(2, &["none of the mapping's fields"]);
    }
    match kind {
        Kind::Sqlite => super::sql(&store.folder, r#"UPDATE GVertexString SET c_edges = '{"4": "far"}' WHERE k = '3'"#),
        Kind::Postgres => _ = store.psql(r#"UPDATE "GVertexString" SET c_edges = '{"4": "far"}' WHERE k = '3'"#),
        Kind::Redis => assert_eq!(store.redis_cli("HSET GVertexString.{3}.c_edges 4 far"), "0"),
        _ => {
            _ = super::mongodb::command(
                &store,
                doc! { "update": "GVertexString", "updates": [{ "q": { "_id": "3" }, "u": { "$set": { "in.edges.4": "far" } } }] },
            )
        }
    }
    folder.run(&format!("run sssp -p source=0 {read}")).failed(2, &["key `3`", "`far` is not a number"]);
}

fn the_slides_job_runs_on_avro_files() {
    let folder = with_schemas();
    folder.run("convert -i chain.csv --output-schema GEdge.avsc -o edges.avro").succeeded();
    let paths = "gora.avrostore.input.path=file:edges.avro\ngora.avrostore.output.path=paths.avro";
    folder.write(
        "gora.properties",
        format!("gora.datastore.default=org.apache.gora.avro.store.DataFileAvroStore\n{paths}"),
    );
    folder.run("run sssp -p source=0 --schema GEdge.avsc --properties gora.properties --end-key 10 --output-schema GEdgeResult.avsc").succeeded();
    let expected = json!({"edgeId": "1-2", "edgeWeight": 1.5, "vertexInId": "1", "vertexOutId": "2", "label": "3.0"});
    assert_eq!(avro::records(&folder, "paths.avro")[1..], [expected]);

    folder.run("convert -i chain.csv --output-schema GVertex.avsc -o nested.avro").succeeded();
    assert_eq!(
        avro::records(&folder, "nested.avro")[0],
        json!({"vertexId": "0", "vertexValue": 0.0, "edges": {"1": "1.5"}})
    );

    folder.run("run wcc --schema GVertex.avsc -i edges.avro").failed(2, &["no field `vertexId`"]);
    let onto_itself = "run wcc --schema GEdge.avsc -i edges.avro -o ./edges.avro";
    folder.run(onto_itself).failed(2, &["overwrite the input"]);
    folder
        .run(&format!("{onto_itself} --output-schema GEdge.avsc --write-mode replace"))
        .failed(2, &["replace the input"]);

    // Numeric ids, with an array of edges, as Giraph's guide has them.
    let edge = r#"{"type": "record", "name": "Edge", "fields": [{"name": "vertexId", "type": "long"}, {"name": "edgeValue", "type": "float"}]}"#;
    let fields = format!(
        r#"{{"name": "vertexId", "type": "long"}}, {{"name": "value", "type": "int"}}, {{"name": "edges", "type": {{"type": "array", "items": {edge}}}}}"#
    );
    folder.write("Vertex.avsc", format!(r#"{{"type": "record", "name": "Vertex", "fields": [{fields}]}}"#));
    let hops = |source| {
        folder.run(&format!("run bfs -p source={source} -i chain.csv --output-schema Vertex.avsc -o vertices.avro"))
    };
    hops(1).failed(2, &["vertex `0` has no value", "union with null"]);
    hops(0).succeeded();
    assert_eq!(
        avro::records(&folder, "vertices.avro")[2],
        json!({"vertexId": 2, "value": 2, "edges": [{"vertexId": 3, "edgeValue": 1.5}]})
    );
    let read =
        folder.run("run sssp -p source=9 --schema Vertex.avsc -i vertices.avro --start-key 9 --end-key 10").succeeded();
    assert_eq!(read.column("distance"), ["0.0", "1.5", "3.0"]);
}

fn what_is_not_provided_is_refused_by_name() {
    let folder = with_schemas();
    let stored = String::from_iter(EDGE_FIELDS.split(' ').map(|name| format!(r#"<field name="{name}"/>"#)));
    let class = |attributes: &str, inside: &str| {
        format!(r#"<gora-otd><class name="GEdge" {attributes}>{inside}{stored}</class></gora-otd>"#)
    };
    for (mapping, default, words) in [
        (class(r#"table="t""#, r#"<field name="label" family="f" qualifier="q"/>"#), "", "HBase is not provided"),
        (class(r#"keyspace="k" table="t""#, ""), "", "Cassandra is not provided"),
        (
            class(r#"table="t""#, r#"<primarykey column="k"/>"#),
            "org.apache.gora.solr.store.SolrStore",
            "Solr is not provided",
        ),
        (class(r#"keyClass="java.util.UUID""#, ""), "", "`java.util.UUID` is not provided"),
        (class("", r#"<field name="colour"/>"#), "", "no field `colour`"),
        (class(r#"document="d""#, ""), "", "gora.mongodb.servers is not set"),
        (r#"<gora-otd><class name="GEdge"/></gora-otd>"#.into(), "", "does not say where field `edgeWeight` is"),
        ("<gora-otd>".into(), "", "not valid XML"),
    ] {
        folder.write("mapping.xml", mapping);
        folder.write("gora.properties", format!("gora.datastore.default={default}"));
        folder
            .run("run wcc --schema GEdge.avsc --mapping mapping.xml --properties gora.properties")
            .failed(2, &[words]);
    }
}

fn the_master_is_found() {
    let (master, folder, of_sentinel) = (Service::start(Kind::Redis), with_schemas(), Folder::new());
    let replica = Service::start_in(Folder::new(), Kind::Redis, &format!("--replicaof 127.0.0.1 {}", master.port));
    of_sentinel.write("sentinel.conf", format!("sentinel monitor main 127.0.0.1 {} 1", master.port));
    let sentinel = Service::sentinel(of_sentinel);
    folder.write("mapping.xml", format!("<gora-otd>{}</gora-otd>", class(Kind::Redis, "GEdge", "Long", EDGE_FIELDS)));
    let convert = |mode: &str, ports: [u16; 2]| {
        let address = ports.map(|port| format!("127.0.0.1:{port}")).join(", ");
        let more = [("address", &*address), ("mode", mode), ("masterName", "main")];
        let more = more.map(|(key, value)| format!("gora.datastore.redis.{key}={value}\n"));
        folder.write("gora.properties", properties(&master) + &more.concat());
        assert_eq!(master.redis_cli("FLUSHALL"), "OK");
        folder.run("convert -i chain.csv --output-schema GEdge.avsc --mapping mapping.xml --properties gora.properties")
    };
    for (mode, ports) in [("REPLICATED", [replica.port, master.port]), ("SENTINEL", [free_port(), sentinel.port])] {
        convert(mode, ports).succeeded();
        assert_eq!(master.redis_cli("ZCARD GEdgeLong.index"), "12", "{mode}");
    }
    convert("CLUSTER", [master.port; 2]).failed(2, &["`CLUSTER` is not provided"]);
}

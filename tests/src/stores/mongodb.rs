//! What is particular to MongoDB, checked with its own driver.

use libtest_mimic::Trial;
use mongodb::Client;
use mongodb::bson::oid::ObjectId;
use mongodb::bson::{Document, doc};

use super::outages::interrupting;
use super::service::{Kind, Service, with_certificates};
use crate::support::{Folder, eventually};

pub fn trials() -> Vec<Trial> {
    trials![users_documents_are_read_and_added_to, a_replica_set_is_read_at_one_moment, tls_checks_the_server]
}

fn try_command(store: &Service, database: &str, command: Document) -> mongodb::error::Result<Document> {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        Client::with_uri_str(store.database() + "?directConnection=true")
            .await?
            .database(database)
            .run_command(command)
            .await
    })
}

pub fn command(store: &Service, command: Document) -> Document {
    try_command(store, "graphs", command).unwrap()
}

pub fn find(store: &Service, collection: &str, filter: Document) -> Document {
    let found = command(store, doc! { "find": collection, "filter": filter });
    found.get_document("cursor").unwrap().get_array("firstBatch").unwrap()[0].as_document().unwrap().clone()
}

fn users_documents_are_read_and_added_to() {
    let (store, folder) = (Service::start(Kind::MongoDb), Folder::new());
    let [a, b] = [1, 2].map(|byte| ObjectId::from_bytes([byte; 12]));
    let trips = [
        doc! { "from": a, "to": b, "leg": { "km": 2, "stops": [1] } },
        doc! { "to": 3i64, "from": b, "leg": { "km": 0.5 } },
    ];
    command(&store, doc! { "insert": "trips", "documents": trips.to_vec() });
    let paths = format!("run sssp -p source={a} --weight-column leg.km -i {}", store.url("trips"));
    assert_eq!(folder.run(&paths).succeeded().column("distance"), ["0.0", "2.0", "2.5"]);
    command(&store, doc! { "insert": "trips", "documents": [{ "_id": "lost", "from": 3, "leg": { "km": 1 } }] });
    folder.run(&paths).failed(2, &["_id `lost`", "the target has no value"]);

    folder.write("edges.csv", "source,target\n1,2\n");
    command(&store, doc! { "insert": "people", "documents": [{ "_id": 2, "name": "two" }] });
    let people = store.url("people");
    folder
        .run(&format!(
            "run bfs -p source=1 -i edges.csv --vertices {people} --carry none -o {people} --write-mode upsert"
        ))
        .succeeded();
    assert_eq!(
        find(&store, "people", doc! { "_id": 2 }),
        doc! { "_id": 2, "name": "two", "depth": 1i64, "previous": 1i64 }
    );
    command(&store, doc! { "insert": "stops", "documents": [{ "_id": a }, { "_id": b, "zone": 4 }] });
    folder.run(&format!("{paths} --skip-bad-rows -o {} --write-mode upsert", store.url("stops"))).succeeded();
    assert_eq!(
        find(&store, "stops", doc! { "_id": b }),
        doc! { "_id": b, "zone": 4, "distance": 2.0, "previous": a.to_hex() }
    );
    command(&store, doc! { "insert": "crm", "documents": [{ "_id": 1, "id": "crm-1" }] });
    folder.run(&format!("run wcc -i edges.csv -o {} --write-mode upsert", store.url("crm"))).failed(2, &["key=_id"]);
    assert!(!command(&store, doc! { "listCollections": 1 }).to_string().contains("staged"));
}

fn a_replica_set_is_read_at_one_moment() {
    let (store, folder) = (Service::start_in(Folder::new(), Kind::MongoDb, "--replSet one"), Folder::new());
    let members = [doc! { "_id": 0, "host": format!("127.0.0.1:{}", store.port) }];
    try_command(&store, "admin", doc! { "replSetInitiate": { "_id": "one", "members": members.to_vec() } }).unwrap();
    eventually(|| try_command(&store, "graphs", doc! { "create": "ready" }).ok());
    folder.run("generate uniform --vertices 1000 --edges 150000 -o edges.csv").succeeded();
    folder.run(&format!("convert -i edges.csv -o {}&w=majority", store.url("edges"))).succeeded();
    let change = || {
        command(&store, doc! { "delete": "edges", "deletes": [{ "q": { "source": { "$gt": 990 } }, "limit": 0 }] });
        false
    };
    let run = |port| folder.run(&format!("run wcc -i {}", store.url_at(port, "edges")));
    interrupting(store.port, false, change, run).succeeded().said(&["150,000"]);
    assert!(!run(store.port).succeeded().stderr.contains("150,000"));
}

fn tls_checks_the_server() {
    let flags = "--tlsMode requireTLS --tlsCertificateKeyFile both.pem --tlsCAFile ca.pem --tlsAllowConnectionsWithoutCertificates";
    let store = Service::start_in(with_certificates(), Kind::MongoDb, flags);
    store.folder.write("edges.csv", "source,target\n1,2\n");
    let url = store.url("edges") + "&tls=true&tlsCAFile=";
    store.folder.run(&format!("convert -i edges.csv -o {url}ca.pem")).succeeded();
    assert_eq!(store.folder.run(&format!("run wcc -i {url}ca.pem")).succeeded().column("id"), ["1", "2"]);
    store.folder.run(&format!("run wcc -i {url}other.pem")).failed(1, &["certificate"]);
}

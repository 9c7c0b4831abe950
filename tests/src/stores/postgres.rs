//! What is particular to PostgreSQL, checked with `psql`.

use libtest_mimic::Trial;

use super::outages::interrupting;
use super::run_with;
use super::service::{Kind, PASSWORD, Service, with_certificates};
use crate::support::{Folder, Outcome, eventually};

pub fn trials() -> Vec<Trial> {
    trials![
        users_tables_views_and_queries_are_read,
        results_keep_the_type_of_the_ids_and_a_tables_other_columns,
        all_parts_and_tables_are_read_at_one_moment,
        a_table_that_is_being_refilled_is_not_read_as_empty,
        tls_follows_sslmode,
    ]
}

fn users_tables_views_and_queries_are_read() {
    let (store, folder) = (Service::start(Kind::Postgres), Folder::new());
    store.psql(
        "CREATE SCHEMA \"Road s\";
         CREATE TABLE \"Road s\".t (n serial PRIMARY KEY, a smallint, b numeric(10), km numeric, note jsonb, c char(5));
         INSERT INTO \"Road s\".t (a, b, km, c) VALUES (1, 2, 1.50, 'x'), (2, 3, 2, 'y'), (1, 3, 9, 'z');
         CREATE VIEW v AS SELECT a AS src, c AS dst, km::real AS weight FROM \"Road s\".t",
    );
    let paths = "run sssp -p source=1";
    let table = format!("{paths} -i {}&schema=Road%20s --source-column a --target-column b", store.url("t"));
    folder.run(&table).failed(2, &["`km`", "--weight-column"]);
    assert_eq!(
        folder.run(&format!("{table} --weight-column km")).succeeded().column("distance"),
        ["0.0", "1.5", "3.5"]
    );
    assert_eq!(
        folder.run(&format!("{paths} -i {}", store.url("public.v"))).succeeded().column("id"),
        ["1", "2", "x", "y", "z"]
    );
    let query = |sql: &str| run_with(&folder, &format!("{paths} -i"), &format!("{}?query={sql}", store.database()));
    assert_eq!(
        query("select a, a + 1 as a from \"Road s\".t where c like '%x%' -- one").succeeded().column("id"),
        ["1", "2"]
    );
    query("select 1 as src, array[2, 3] as dst").failed(2, &["`dst` holds lists"]);
    assert_eq!(query("select 1.0 as src, 1 as dst").succeeded().column("id"), ["1"]);
    query("select 1, 2; drop view v").failed(2, &["multiple commands"]);
    query("select 1 as src, nextval('\"Road s\".t_n_seq') as dst").failed(2, &["read-only"]);
    query("select 1 as src, 1 / (3 - g) as dst from generate_series(1, 5) g").failed(2, &["division by zero"]);

    store.psql("INSERT INTO \"Road s\".t VALUES (77, 3, NULL, 1), (78, 3, 4, -1)");
    folder.run(&format!("{table} --weight-column km")).failed(2, &["key `77`", "the target has no value"]);
    folder.run(&format!("{table} --weight-column km --skip-bad-rows")).succeeded().said(&["skipped 2 bad rows"]);

    let bare = format!("run wcc --skip-bad-rows -i {}", store.url("v").replace(&format!(":{PASSWORD}"), ""));
    Outcome::of(folder.command(&bare).env("PGPASSWORD", PASSWORD)).succeeded();
    Outcome::of(folder.command(&bare).env("PGPASSWORD", "wrong")).failed(2, &["authentication failed"]);
}

fn results_keep_the_type_of_the_ids_and_a_tables_other_columns() {
    let (store, folder) = (Service::start(Kind::Postgres), Folder::new());
    store.psql(
        "CREATE TABLE numbers AS SELECT 1 AS src, 2 AS dst; CREATE TABLE texts AS SELECT '1' AS src, '2' AS dst;
         CREATE TABLE people (no int PRIMARY KEY, name text, depth real, previous int); INSERT INTO people VALUES (2, 'two', 9), (5, 'five', 9)",
    );
    let run =
        |from: &str, to: &str| folder.run(&format!("run bfs -p source=1 -i {} -o {}", store.url(from), store.url(to)));
    for (from, kind) in [("numbers", "bigint"), ("texts", "text")] {
        run(from, &format!("of_{from}")).succeeded();
        assert_eq!(
            store.psql(&format!("SELECT pg_typeof(id), * FROM of_{from} WHERE depth = 1")),
            format!("{kind}|2|1|1")
        );
    }
    run("numbers", "people --write-mode upsert").failed(2, &["no column `id`", "key="]);
    folder.write("names.csv", "id,name\n1,one\n");
    run("numbers", "people&key=no --write-mode upsert --vertices names.csv").succeeded();
    assert_eq!(store.psql("SELECT no, name, depth FROM people ORDER BY no"), "1||0\n2|two|1\n5|five|9");

    store.psql("CREATE VIEW near AS SELECT id FROM of_numbers; ALTER TABLE of_texts ADD CHECK (id <> '3'); INSERT INTO numbers VALUES (2, 3)");
    run("numbers", "of_numbers --write-mode replace").succeeded();
    run("numbers", "of_texts --write-mode replace").failed(2, &["check constraint", "(3, 2, 2)"]);
    assert_eq!(store.psql("SELECT count(*), (SELECT count(*) FROM of_texts) FROM near"), "3|2");
}

fn all_parts_and_tables_are_read_at_one_moment() {
    let (store, folder) = (Service::start(Kind::Postgres), Folder::new());
    store.psql(
        "CREATE TABLE edges (src int, dst int) PARTITION BY HASH (src); CREATE TABLE people AS SELECT -1 AS id;
         CREATE TABLE even PARTITION OF edges FOR VALUES WITH (MODULUS 2, REMAINDER 0);
         CREATE TABLE odd PARTITION OF edges FOR VALUES WITH (MODULUS 2, REMAINDER 1);
         INSERT INTO edges SELECT g % 1000, g % 999 FROM generate_series(1, 1000000) g",
    );
    let mut readers = String::new();
    let change = || {
        readers =
            store.psql("SELECT string_agg(query, ' ') FROM pg_stat_activity WHERE application_name = 'graphhost'");
        store.psql("DELETE FROM edges WHERE dst < 500; INSERT INTO people VALUES (-2)");
        false
    };
    let run = |port| {
        folder.run(&format!(
            "run wcc --threads 2 -i {} --vertices {}",
            store.url_at(port, "edges"),
            store.url_at(port, "people")
        ))
    };
    interrupting(store.port, false, change, run).succeeded().said(&["1,001 vertices", "1,000,000"]);
    assert!(readers.contains("ctid"), "it was not read in parts: {readers}");
}

fn a_table_that_is_being_refilled_is_not_read_as_empty() {
    let (store, folder) = (Service::start(Kind::Postgres), Folder::new());
    store.psql("CREATE TABLE e (src int, dst int)");
    let has_lock = |test: &str| format!("SELECT FROM pg_locks WHERE relation IS NOT NULL AND {test}");
    let awaited = format!(
        "DO $$ BEGIN WHILE NOT EXISTS ({}) LOOP PERFORM pg_sleep(0.01); END LOOP; END $$",
        has_lock("NOT granted")
    );
    for (emptying, target) in [("TRUNCATE e", "2"), ("DROP TABLE e; CREATE TABLE e (src int, dst int)", "3")] {
        std::thread::scope(|scope| {
            scope.spawn(|| store.psql(&format!("{emptying}; INSERT INTO e VALUES (1, {target}); {awaited}")));
            eventually(|| {
                (store.psql(&format!("SELECT EXISTS ({})", has_lock("mode = 'AccessExclusiveLock'"))) == "t")
                    .then_some(())
            });
            assert_eq!(folder.run(&format!("run wcc -i {}", store.url("e"))).succeeded().column("id"), ["1", target]);
        });
    }
}

fn tls_follows_sslmode() {
    let flags = "-c ssl=on -c ssl_cert_file=../server.pem -c ssl_key_file=../server.key";
    let store = Service::start_in(with_certificates(), Kind::Postgres, flags);
    let sql =
        "select%20ssl::text%20as%20src,%20'x'%20as%20dst%20from%20pg_stat_ssl%20where%20pid%20=%20pg_backend_pid()";
    let run = |settings: &str| store.folder.run(&format!("run wcc -i {}?query={sql}{settings}", store.database()));
    for (settings, is_encrypted) in [
        ("", true),
        ("&sslmode=disable", false),
        ("&sslmode=require", true),
        ("&sslmode=verify-full&sslrootcert=ca.pem", true),
    ] {
        assert_eq!(run(settings).succeeded().column("id")[0], is_encrypted.to_string(), "{settings}");
    }
    run("&sslmode=verify-full").failed(1, &["certificate"]);
    run("&sslmode=require&sslrootcert=other.pem").failed(1, &["certificate"]);
    let plain = Service::start(Kind::Postgres);
    plain.folder.run(&format!("run wcc -i {}&sslmode=require", plain.url("t"))).failed(1, &["TLS"]);
}

//! What is particular to SQLite.

use libtest_mimic::Trial;
use rusqlite::Connection;

use super::run_with;
use crate::support::Folder;

pub fn trials() -> Vec<Trial> {
    trials![users_tables_views_and_queries_are_read, results_go_into_the_file_that_they_came_from]
}

/// Runs statements in `graph.db`.
pub fn sql(folder: &Folder, statements: &str) {
    Connection::open(folder.path("graph.db")).unwrap().execute_batch(statements).unwrap();
}

pub fn text(folder: &Folder, query: &str) -> String {
    Connection::open(folder.path("graph.db")).unwrap().query_row(query, [], |row| row.get(0)).unwrap()
}

fn users_tables_views_and_queries_are_read() {
    let folder = Folder::new();
    sql(
        &folder,
        "PRAGMA journal_mode = wal; CREATE TABLE t (src, dst, weight, photo BLOB);
         INSERT INTO t (rowid, src, dst, weight, photo) VALUES (-9223372036854775808, 1, 2.0, '1.5', x'ff'), (9223372036854775807, '2', 3, 2, NULL);
         CREATE TABLE w (src, dst, weight, PRIMARY KEY (src, dst)) WITHOUT ROWID; INSERT INTO w SELECT src, dst, weight FROM t;
         CREATE VIEW v AS SELECT * FROM t",
    );
    let run =
        |place: &str| run_with(&folder, "run sssp -p source=1 --threads 3 -i", &format!("sqlite:graph.db?{place}"));
    for place in ["table=t", "table=w", "table=v", "query=select * from t;"] {
        assert_eq!(run(place).succeeded().column("distance"), ["0.0", "1.5", "3.5"], "{place}");
    }
    run("query=delete from t returning *").failed(2, &["change nothing"]);
    run("query=select \"sorce\", dst from t").failed(2, &["no such column"]);
    sql(&folder, "INSERT INTO t (rowid, src, dst, weight) VALUES (41, 3, 4, 'far')");
    run("table=t").failed(2, &["rowid 41", "`far` is not a number"]);
    folder.write("text.db", "source,target\n1,2\n".repeat(100));
    folder.run("run wcc -i sqlite:text.db?table=t").failed(2, &["not a database"]);
}

fn results_go_into_the_file_that_they_came_from() {
    let folder = Folder::new();
    sql(&folder, "CREATE TABLE edges (src INTEGER, dst INTEGER); INSERT INTO edges VALUES (1, 2), (2, 1)");
    let url = "sqlite:graph.db?table=";
    folder.run(&format!("run pagerank -i {url}edges -o {url}ranks --aggregator-output {url}totals")).succeeded();
    assert_eq!(
        text(&folder, "SELECT group_concat(typeof(id) || id || '=' || rank) FROM ranks, totals"),
        "integer1=0.5,integer2=0.5"
    );
    folder.run(&format!("run pagerank -i {url}edges -o {url}a --aggregator-output {url}a")).failed(2, &["both name"]);
    sql(&folder, "CREATE TABLE People (ID TEXT PRIMARY KEY, Rank); INSERT INTO People VALUES ('01', 9), ('1', 9)");
    folder.run(&format!("run pagerank -i {url}edges -o {url}people --write-mode upsert")).succeeded();
    assert_eq!(text(&folder, "SELECT group_concat(id || '=' || rank) FROM people"), "01=9,1=0.5,2=0.5");
    folder.write("padded.csv", "source,target\n01,2\n");
    folder
        .run(&format!("run pagerank -i padded.csv -o {url}ranks --write-mode upsert"))
        .failed(2, &["cannot hold `01`"]);
    folder.run(&format!("run pagerank -i {url}edges -o graph.db")).failed(2, &["overwrite the input"]);
}

//! What holds for a table in every kind of database.

use libtest_mimic::Trial;

use super::service::{DATABASES, Kind, PASSWORD, Service};
use super::{on_each, run_with};
use crate::support::Folder;

pub fn trials() -> Vec<Trial> {
    let each = |name, test| on_each(&DATABASES, module_path!(), name, test);
    let mut all = trials![a_url_that_cannot_work_is_refused_without_its_password];
    all.extend(each("a_table_gives_what_its_file_gives", a_table_gives_what_its_file_gives));
    all.extend(each("only_the_write_mode_changes_a_table", only_the_write_mode_changes_a_table));
    all
}

const AWKWARD: &str = "source,target,weight\n007,7,0.1\n7,\"a\tb\\N\",1.2345678901234567e-200\n\"a\tb\\N\",\"it's \"\"é\"\";\n--\",2\n$x.y,007,3\n";

fn a_table_gives_what_its_file_gives(kind: Kind) {
    let (store, folder) = (Service::start(kind), Folder::with_edges(AWKWARD));
    folder.write("people.csv", "id,name,age\n007,Bond,\n7,\"Se,ven\",7\nalone,\\N,1\n");
    let (edges, people) = (store.url("e\"dg'es;--"), store.url("People"));
    folder
        .run(&format!("convert -i edges.csv --vertices people.csv -o {edges} --output-vertices {people}"))
        .succeeded();
    for job in ["pagerank --carry all", "sssp -p source=$x.y"] {
        let expected = folder.run(&format!("run {job} -i edges.csv --vertices people.csv")).succeeded().stdout;
        assert_eq!(folder.run(&format!("run {job} -i {edges} --vertices {people}")).succeeded().stdout, expected);
        assert_eq!(folder.run(&format!("run {job} -i edges.csv --vertices {people}")).succeeded().stdout, expected);
    }

    // Enough rows for several parts.
    folder.run("generate uniform --vertices 5000 --edges 420000 --weighted -o large.csv").succeeded();
    folder.run(&format!("convert -i large.csv --undirected -o {}", store.url("large"))).succeeded();
    let expected = folder.run("run pagerank -i large.csv --undirected").succeeded().stdout;
    for threads in [1, 5] {
        let ran = folder.run(&format!("run pagerank -i {} --threads {threads} --stats stats.json", store.url("large")));
        let ran = ran.succeeded().said(&["420,000 undirected edges"]);
        assert!(ran.stdout == expected && !(ran.stderr + &folder.read("stats.json")).contains(PASSWORD));
    }
    folder.run(&format!("run wcc -i {}", store.url("absent"))).failed(2, &["absent"]);
}

fn only_the_write_mode_changes_a_table(kind: Kind) {
    let (store, folder) = (Service::start(kind), Folder::with_edges("source,target\n1,2\n2,3\n"));
    folder.write("more.csv", "source,target\n3,4\n2,3\n");
    folder.write("none.csv", "source,target\n1,1\n");
    let url = store.url("hops");
    let write = |line: &str| folder.run(&format!("run {line} -o {url}"));
    let rows = |columns: &str| {
        let line = format!("run wcc -i none.csv --carry {columns} --vertices {url}");
        let rows = folder.run(&line).succeeded().stdout;
        Vec::from_iter(rows.lines().skip(1).map(|row| row.splitn(3, ',').step_by(2).collect::<Vec<_>>().join("=")))
            .join(" ")
    };
    write("bfs -p source=1 -i edges.csv").succeeded();
    assert_eq!(rows("depth"), "1=0 2=1 3=2");
    write("bfs -p source=2 -i more.csv").failed(2, &["hops", "exists already", "--write-mode"]);
    write("bfs -p source=9 -i more.csv --write-mode replace").failed(2, &["`9`"]);
    assert_eq!(rows("depth"), "1=0 2=1 3=2");
    write("bfs -p source=3 -i more.csv --write-mode upsert").succeeded();
    assert_eq!(rows("depth"), "1=0 2= 3=0 4=1");
    write("bfs -p source=2 -i more.csv --write-mode replace").succeeded();
    assert_eq!(rows("depth"), "1= 2=0 3=1 4=2");
    write("sssp -p source=3 -i more.csv --top 1 --write-mode replace").succeeded();
    assert_eq!(rows("distance"), "1= 3=0.0");
    folder.write("padded.csv", "source,target\n007,7\n");
    write("sssp -p source=007 -i padded.csv --write-mode replace").succeeded();
    assert_eq!(rows("distance"), "007=0.0 1= 7=1.0");

    run_with(&folder, &format!("run wcc -i edges.csv --vertices {url} --write-mode replace -o"), &url)
        .failed(2, &["replace the input"]);
    folder.run(&format!("convert -i edges.csv -o {url} --write-mode upsert")).failed(2, &["only rows of vertices"]);
    folder.run(&format!("run wcc -i edges.csv -o {url} --output-format csv")).failed(2, &["has no format"]);
}

fn a_url_that_cannot_work_is_refused_without_its_password() {
    let folder = Folder::with_edges("source,target\n1,2\n");
    let closed = format!("ana:{PASSWORD}@127.0.0.1:{}", super::service::free_port());
    for (line, code, words) in [
        (format!("-i mysql://{closed}/d?table=t"), 2, "`mysql` is not the scheme"),
        (format!("-i postgres://{closed}/d?table=t"), 1, "refused"),
        (format!("-i postgres://{closed}/d?table=t&colour=red"), 2, "colour"),
        (format!("-i redis://{closed}?table=t"), 1, "refused"),
        (format!("-i mongodb://{closed}/d?collection=t&serverSelectionTimeoutMS=200"), 1, "refused"),
        (format!("-i postgres://ana:12/{PASSWORD}@127.0.0.1/d?table=t"), 2, "%2F"),
        (format!("-i edges.csv -o postgres://{closed}/d"), 2, "?table=NAME"),
        (format!("-i edges.csv --stats postgres://{closed}/d"), 2, "is a database"),
        (format!("postgres://{closed}/d -i edges.csv"), 2, "unexpected argument"),
        (format!("--schema postgres://{closed}/d"), 2, "cannot be opened"),
        (format!("-i postgres:/{closed}/d"), 2, "no such file"),
        (format!("-i host=h,password={PASSWORD}"), 2, "no such file"),
        (format!("-i edges.csv --checkpoint s3://{closed}/d"), 2, "local folder"),
        ("-i edges.csv -o sqlite:new.db?table=t --stats ./new.db".into(), 2, "both name"),
        ("-i edges.csv --write-mode create -o out.csv".into(), 2, "--write-mode is for a database"),
        ("-i sqlite:absent.db?table=t".into(), 2, "no such file"),
    ] {
        let stderr = folder.run(&format!("run wcc {line}")).failed(code, &[words]).stderr;
        assert!(!stderr.contains(PASSWORD), "{stderr}");
    }
    assert_eq!(folder.names(), ["edges.csv"]);
}

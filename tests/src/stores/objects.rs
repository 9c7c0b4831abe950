//! Files in S3, on SeaweedFS. Every URL has fixed credentials and a loopback endpoint.

use libtest_mimic::Trial;

use super::service::{Kind, PASSWORD, Service, free_port, with_certificates};
use crate::support::Outcome;

pub fn trials() -> Vec<Trial> {
    trials![files_of_every_format_go_to_s3_and_come_back]
}

fn files_of_every_format_go_to_s3_and_come_back() {
    let secure = free_port();
    let flags = format!("-s3.port.https={secure} -s3.cert.file=server.pem -s3.key.file=server.key");
    let store = Service::start_in(with_certificates(), Kind::S3, &flags);
    let folder = &store.folder;
    folder.write("edges.csv", "source,target,weight\n1,2,1\n2,3,2\n3,1,4\n");
    let expected = folder.run("run pagerank -i edges.csv").succeeded().stdout;
    let run = |input: &str| folder.run(&format!("run pagerank -i {}", store.url(input)));
    for extension in
        ["csv", "csv.gz", "jsonl.zst", "parquet", "arrow", "avro", "graphml", "gexf", "gml", "net", "mtx", "gr", "ghg"]
    {
        folder.run(&format!("convert -i edges.csv -o {}", store.url(&format!("g/graph.{extension}")))).succeeded();
        assert_eq!(run(&format!("g/graph.{extension}")).succeeded().stdout, expected, "{extension}");
    }
    folder.run(&format!("run pagerank -i edges.csv -o {}", store.url("ranks.csv"))).succeeded();
    assert_eq!(store.curl("bucket/ranks.csv", "").succeeded().stdout, expected);

    for (name, rows) in [("a.csv", "1,2,1\n2,3,2\n"), ("sub/b.csv", "3,1,4\n"), ("_log.csv", "8,9,1\n")] {
        folder.write("part", format!("source,target,weight\n{rows}"));
        store.curl(&format!("bucket/parts/{name}"), "-T part").succeeded();
    }
    for parts in ["parts", "parts/", "par*"] {
        assert_eq!(run(parts).succeeded().stdout, expected, "{parts}");
    }
    run("parts/*.csv").succeeded().said(&["2 directed edges"]);
    run("absent.csv").failed(2, &["s3://bucket/absent.csv", "no such file"]);
    folder.run(&format!("run wcc -i {0} -o {0}", store.url("g/graph.csv"))).failed(2, &["overwrite the input"]);
    folder.run(&format!("run wcc -i {}", store.url("g/graph.csv").replace(PASSWORD, "wrong"))).failed(2, &["denied"]);

    // More than one part of an upload.
    folder
        .run(&format!("generate uniform --vertices 1000000 --edges 1500000 -o {}", store.url("large.csv")))
        .succeeded();
    folder.run(&format!("info -i {}", store.url("large.csv"))).succeeded().stdout.find("1,500,000").unwrap();

    let mut command = folder.command("run pagerank -i s3://bucket/g/graph.csv");
    command.env("AWS_ACCESS_KEY_ID", "ana").env("AWS_SECRET_ACCESS_KEY", PASSWORD);
    command.env("AWS_ENDPOINT_URL", format!("https://127.0.0.1:{secure}")).env_remove("SSL_CERT_DIR");
    assert_eq!(Outcome::of(command.env("SSL_CERT_FILE", "ca.pem")).succeeded().stdout, expected);
    Outcome::of(command.env("SSL_CERT_FILE", "other.pem")).failed(1, &["certificate"]);
}

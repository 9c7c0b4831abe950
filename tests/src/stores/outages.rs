//! A server that stops in the middle of a read, and of a write.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread;

use libtest_mimic::Trial;

use super::on_each;
use super::service::{Kind, PASSWORD, Service};
use crate::support::{Folder, Outcome};

const MOST_BYTES: u64 = 400_000;

pub fn trials() -> Vec<Trial> {
    let kinds = [Kind::Postgres, Kind::Redis, Kind::MongoDb, Kind::S3];
    on_each(&kinds, module_path!(), "no_part_passes_for_the_whole", no_part_passes_for_the_whole)
}

/// Gives `run` a port that leads to the server. When [`MOST_BYTES`] have passed one way, `then` is called, and
/// nothing passes while it runs. If it says so, nothing passes after that either.
pub fn interrupting(
    port: u16,
    is_upload: bool,
    then: impl FnOnce() -> bool + Send,
    run: impl FnOnce(u16) -> Outcome,
) -> Outcome {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (then, passed, is_cut) = (Mutex::new(Some(then)), AtomicU64::new(0), AtomicBool::new(false));
    let pump = |from: TcpStream, mut to: TcpStream, counts: bool| {
        let mut buffer = [0; 1 << 14];
        while let Ok(bytes @ 1..) = (&from).read(&mut buffer) {
            let mut then = then.lock().unwrap();
            if counts
                && passed.fetch_add(bytes as u64, SeqCst) > MOST_BYTES
                && let Some(then) = then.take()
            {
                is_cut.store(then(), SeqCst);
            }
            drop(then);
            if is_cut.load(SeqCst) || to.write_all(&buffer[..bytes]).is_err() {
                break;
            }
        }
        _ = [from, to].map(|end| end.shutdown(Shutdown::Both));
    };
    let is_over = AtomicBool::new(false);
    let outcome = thread::scope(|scope| {
        scope.spawn(|| {
            for client in listener.incoming().flatten().take_while(|_| !is_over.load(SeqCst)) {
                let Ok(server) = TcpStream::connect(("127.0.0.1", port)) else { continue };
                let (to_client, to_server) = (client.try_clone().unwrap(), server.try_clone().unwrap());
                [&client, &server].iter().for_each(|end| end.set_nodelay(true).unwrap());
                scope.spawn(move || pump(client, to_server, is_upload));
                scope.spawn(move || pump(server, to_client, !is_upload));
            }
        });
        let outcome = run(listener.local_addr().unwrap().port());
        is_over.store(true, SeqCst);
        TcpStream::connect(listener.local_addr().unwrap()).map(|_| outcome).unwrap()
    });
    assert!(then.into_inner().unwrap().is_none(), "too few bytes passed: {}", outcome.stderr);
    outcome
}

fn no_part_passes_for_the_whole(kind: Kind) {
    let (mut store, folder) = (Service::start(kind), Folder::new());
    let [edges, ranks] = if kind == Kind::S3 { ["edges.csv", "ranks.csv"] } else { ["edges", "ranks"] };
    folder.run("generate uniform --vertices 60000 --edges 150000 --simple -o edges.csv").succeeded();
    folder.run(&format!("convert -i edges.csv -o {}", store.url(edges))).succeeded();
    let expected = folder.run("run pagerank -i edges.csv").succeeded().stdout;
    let (port, url) = (store.port, store.url(ranks));
    for (is_upload, line) in
        [(false, format!("-i {} -o local.csv", store.url(edges))), (true, format!("-i edges.csv -o {url}"))]
    {
        let kill = || {
            store.kill();
            true
        };
        let run =
            |proxy| folder.run(&format!("run pagerank {}", line.replace(&format!(":{port}"), &format!(":{proxy}"))));
        let stderr =
            interrupting(port, is_upload, kill, run).failed(1, &[if is_upload { ranks } else { edges }]).stderr;
        assert!(!stderr.contains(PASSWORD) && !folder.path("local.csv").exists(), "{stderr}");
        store.restart();
    }
    folder.run(&format!("run wcc -i edges.csv --vertices {url}")).failed(2, &[ranks]);

    // The same command now does all of it.
    folder.run(&format!("run pagerank -i edges.csv -o {url}")).succeeded();
    let stored = folder.run(&format!("run wcc -i edges.csv --carry rank --vertices {url}")).succeeded().numbers("rank");
    assert!(stored == Outcome { code: None, stdout: expected, stderr: String::new() }.numbers("rank"));
}

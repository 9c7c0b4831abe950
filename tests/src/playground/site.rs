//! The exported site, from a sub-path of a plain web server.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use flate2::Compression;
use flate2::write::GzEncoder;
use libtest_mimic::Trial;
use serde_json::json;

use super::browser::Browser;
use crate::support::Folder;

const PLACE: &str = "/some/where/";

pub struct Site {
    pub url: String,
    /// Each path that was asked for.
    pub asked: Arc<Mutex<Vec<String>>>,
    folder: Folder,
}

impl Site {
    pub fn start() -> Self {
        let (folder, listener) = (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        folder.run("playground --export site").succeeded();
        let (url, asked) =
            (format!("http://{}{PLACE}", listener.local_addr().unwrap()), Arc::<Mutex<Vec<_>>>::default());
        let (root, log) = (folder.path("site"), asked.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (root, log) = (root.clone(), log.clone());
                thread::spawn(move || answer(&stream, &root, &log));
            }
        });
        Self { url, asked, folder }
    }
}

fn file_name(path: &str) -> Option<&str> {
    path.strip_prefix(PLACE).map(|name| if name.is_empty() { "index.html" } else { name })
}

fn answer(mut stream: &TcpStream, root: &Path, log: &Mutex<Vec<String>>) -> Option<()> {
    let head: Vec<_> =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = head.first()?.split(' ').nth(1)?;
    log.lock().unwrap().push(path.into());
    let body = fs::read(root.join(file_name(path)?)).ok()?;
    let types = [(".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml"), ("/", "text/html")];
    let kind = types.iter().find(|(end, _)| path.ends_with(end)).map_or("application/octet-stream", |(_, kind)| kind);
    let head = format!(
        "HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), &body].concat()).ok()
}

pub fn trials() -> Vec<Trial> {
    trials![
        it_opens_on_pagerank_from_its_own_few_files,
        a_link_restores_an_example,
        it_suits_the_dark_a_keyboard_and_a_narrow_screen,
        exporting_replaces_nothing_else
    ]
}

fn it_opens_on_pagerank_from_its_own_few_files() {
    let browser = Browser::on_site();
    assert!(browser.done().starts_with("pagerank took") && browser.drawn() == 420);
    browser.shows("#legend", "rank");
    assert!(!browser.texts("nav button").contains(&"Server".into()));
    let site = browser.site.as_ref().unwrap();
    let asked: std::collections::BTreeSet<_> = site.asked.lock().unwrap().iter().cloned().collect();
    let compressed = |path: &String| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&fs::read(site.folder.path("site").join(file_name(path).unwrap())).unwrap()).unwrap();
        encoder.finish().unwrap().len()
    };
    let bytes: usize = asked.iter().map(compressed).sum();
    assert!(bytes < 1_500_000, "the first load is {bytes} bytes: {asked:?}");
    assert_eq!(
        browser
            .value("performance.getEntriesByType('resource').filter(entry => !entry.name.includes(location.origin))"),
        json!([])
    );
}

fn a_link_restores_an_example() {
    let browser = Browser::on_site();
    browser.folder.write("mine.csv", "from,to\nż & a,b#1\nb#1,c%\n");
    browser.give("File…", &["mine.csv"]);
    browser.click("Undirected");
    browser.choose("Algorithm", "bfs");
    browser.done();
    browser.fill("source", "c%");
    let result = browser.csv();
    browser.click("Copy link");
    browser.shows("#status", "link is");
    let other = Browser::at(browser.value("location.href").as_str().unwrap());
    assert_eq!((other.csv(), &*result), (result.clone(), "id,depth,previous\nb#1,1,c%\nc%,0,\nż & a,2,b#1\n"));
    other.value("location.hash = location.hash.slice(0, 40)");
    other.shows("#status", "cut short");
}

fn it_suits_the_dark_a_keyboard_and_a_narrow_screen() {
    let browser = Browser::on_site();
    let ground = || browser.value("getComputedStyle(document.body).backgroundColor");
    let light = ground();
    browser.keys("//button[.='Dark']", " ");
    assert_ne!(ground(), light);
    ["How it is read", "Paste", "Supersteps"].iter().for_each(|name| browser.click(name));
    let unlabelled = "[...document.querySelectorAll('input, select, textarea, button')].filter(control => !control.labels.length && !control.ariaLabel && !control.textContent).map(control => control.outerHTML)";
    assert_eq!(browser.value(unlabelled), json!([]));
    browser.command("/goog/cdp/execute", json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": false}}));
    assert_eq!(browser.value("[innerWidth, document.documentElement.scrollWidth <= innerWidth, document.getElementById('graph').clientWidth > 330]"), json!([360, true, true]));
}

fn exporting_replaces_nothing_else() {
    let folder = Folder::new();
    folder.write("mine/index.html", "my own page");
    folder.run("playground --export mine").failed(2, &["index.html"]);
    assert_eq!(folder.read("mine/index.html"), "my own page");
    for _ in 0..2 {
        folder.run("playground --export site").succeeded();
    }
}

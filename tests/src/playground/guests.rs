//! Algorithms in the browser: their answers, and their faults.

use std::fs;

use libtest_mimic::Trial;
use serde_json::json;

use super::browser::Browser;
use crate::examples::{ROADS, with_examples};
use crate::sandbox::UNRULY;

pub fn trials() -> Vec<Trial> {
    trials![
        every_bundled_algorithm_gives_the_command_lines_answer,
        a_component_of_ones_own_runs_with_its_inputs,
        an_inbox_larger_than_a_block_arrives_whole,
        a_loop_or_a_trap_leaves_the_page_alive,
        ids_and_logs_stay_text,
    ]
}

fn every_bundled_algorithm_gives_the_command_lines_answer() {
    let browser = Browser::on_site();
    browser.folder.run("generate kronecker --scale 9 --weighted --output edges.csv").succeeded();
    browser.give("File…", &["edges.csv"]);
    let listed = browser.folder.run("algorithms --json").succeeded().stdout;
    let source = browser.folder.read("edges.csv").lines().last().unwrap().split(',').next().unwrap().to_owned();
    for manifest in serde_json::from_str::<Vec<serde_json::Value>>(&listed).unwrap() {
        let (name, has_source) = (manifest["name"].as_str().unwrap(), manifest["start"] == "source");
        browser.choose("Algorithm", name);
        browser.done();
        let params = if has_source { format!("-p source={source}") } else { String::new() };
        if has_source {
            browser.fill("source", &source);
        }
        assert!(
            browser.csv() == browser.folder.run(&format!("run {name} --input edges.csv {params}")).succeeded().stdout,
            "{name}"
        );
    }
    browser.click("Source");
    browser.shows("#source", "struct Wcc;");
}

fn a_component_of_ones_own_runs_with_its_inputs() {
    let (browser, examples) = (Browser::on_site(), with_examples(&ROADS.replace("capacity", "lanes")));
    for name in examples.names() {
        browser.folder.write(&name, fs::read(examples.path(&name)).unwrap());
    }
    browser.give("File…", &["edges.csv"]);
    browser.click("How it is read");
    browser.give("Vertices…", &["places.csv"]);
    browser.give("Your .wasm…", &["traffic.wasm"]);
    browser.failed("reads `capacity`");
    browser.fill("column of capacity", "lanes");
    browser.fill("destination", "z");
    let job = "run traffic.wasm -p destination=z --column capacity=lanes --input edges.csv --vertices places.csv";
    assert_eq!(browser.csv(), examples.run(job).succeeded().stdout);
    browser.click("Edges CSV");
    assert_eq!(browser.saved(), crate::examples::LOADS.as_bytes());

    browser.give("Your .wasm…", &["cores.wasm"]);
    browser.shows(".param", "k");
    browser.fill("k", "2");
    assert_eq!(
        browser.csv(),
        examples.run("run cores.wasm -p k=2 --input edges.csv --vertices places.csv").succeeded().stdout
    );
    browser.folder.write("text.wasm", "no component");
    browser.give("Your .wasm…", &["text.wasm"]);
    browser.failed("text.wasm is not a graphhost algorithm: it is not a WebAssembly file");
}

fn with_unruly(edges: &str) -> Browser {
    let browser = Browser::on_site();
    browser.folder.write("unruly.wasm", UNRULY);
    browser.folder.write("edges.csv", edges);
    browser.give("File…", &["unruly.wasm", "edges.csv"]);
    browser.done();
    browser
}

fn an_inbox_larger_than_a_block_arrives_whole() {
    let browser = with_unruly(&("source,target\n".to_owned() + &"a,hub\nb,hub\n".repeat(150_000)));
    assert_eq!(browser.csv(), "id,edges,last\na,0,\nb,0,\nhub,300000,b\n");
}

fn a_loop_or_a_trap_leaves_the_page_alive() {
    let browser = with_unruly("source,target\na,b\nb,c\n");
    let expected = browser.csv();
    browser.fill("fault", "loop");
    browser.click("Copy link");
    browser.click("Stop");
    browser.failed("Stopped");
    for (fault, words) in [
        ("panic", "marbles"),
        ("recurse", "stack"),
        ("leak", "the algorithm"),
        ("send", "out of range"),
        ("insomnia", "did not halt"),
    ] {
        browser.fill("fault", fault);
        browser.failed(words);
    }
    assert_eq!(browser.texts("#legend strong"), ["(edges)"], "the colours of the last result are gone");
    browser.fill("fault", "none");
    assert_eq!(browser.csv(), expected);
}

fn ids_and_logs_stay_text() {
    let id = "<img src=x onerror=document.title=1>";
    let browser = with_unruly(&format!("source,target\n{id},<b>b</b>\n"));
    browser.click(id);
    browser.shows("#vertex strong", id);
    browser.fill("fault", "chatter");
    browser.done();
    browser.click("Log");
    browser.shows("#log", "only the first 10000 lines");
    assert_eq!(
        browser.value("[document.title, document.querySelectorAll('main img, main b').length]"),
        json!(["graphhost playground", 0])
    );
    let policy = browser.value("document.querySelector('meta[http-equiv]').content");
    assert!(
        policy.as_str().is_some_and(|policy| policy.contains("default-src 'none'") && !policy.contains("'unsafe-"))
    );
}

//! The ways to bring a graph.

use libtest_mimic::Trial;
use serde_json::json;

use super::browser::Browser;

pub fn trials() -> Vec<Trial> {
    trials![
        every_text_format_gives_the_command_lines_answer,
        an_ambiguous_table_is_shown_with_pickers,
        a_graph_can_be_dropped_pasted_generated_or_a_sample,
        a_graph_can_be_sketched,
        quick_choices_are_all_kept,
    ]
}

fn every_text_format_gives_the_command_lines_answer() {
    let browser = Browser::on_site();
    browser.folder.write("edges.csv", "source,target,weight\n1,2,1\n2,3,2\n3,1,3\n3,4,4\n");
    for name in [
        "a.tsv",
        "a.csv.gz",
        "a.jsonl",
        "a.graphml",
        "a.gexf",
        "a.gml",
        "a.net",
        "a.mtx",
        "a.gr",
        "a.konect",
        "a.adj",
        "a.graph",
    ] {
        browser.folder.run(&format!("convert --input edges.csv --undirected --lossy --output {name}")).succeeded();
        browser.give("File…", &[name]);
        assert_eq!(
            browser.csv(),
            browser.folder.run(&format!("run pagerank --input {name}")).succeeded().stdout,
            "{name}"
        );
    }
}

fn an_ambiguous_table_is_shown_with_pickers() {
    let browser = Browser::on_site();
    browser.folder.write("pay.csv", "when;payer;payee;amount\n2020;ann;bob;3\n2021;bob;cy;4\n2021;bob;ann;9\n");
    browser.give("File…", &["pay.csv"]);
    let local = browser.folder.run("run pagerank --input pay.csv").stderr;
    browser.failed(local.trim().trim_start_matches("error: "));
    browser.shows("#reading td", "payee");
    for (label, choice) in [
        ("First row", "is a header"),
        ("Source column", "2: payer"),
        ("Target column", "3: payee"),
        ("Weight column", "4: amount"),
    ] {
        browser.choose(label, choice);
    }
    let flags = "--header --source-column 2 --target-column 3 --weight-column 4";
    assert_eq!(browser.csv(), browser.folder.run(&format!("run pagerank --input pay.csv {flags}")).succeeded().stdout);
}

fn a_graph_can_be_dropped_pasted_generated_or_a_sample() {
    let browser = Browser::on_site();
    let files = json!([["links.csv", "source,target\na,b\n"], ["nodes.csv", "id,name\nz,Zed\n"]]);
    browser.value(&format!(
        "{{data: new DataTransfer(), drop() {{
            {files}.forEach(([name, text]) => this.data.items.add(new File([text], name)));
            document.getElementById('graph').dispatchEvent(new DragEvent('drop', {{dataTransfer: this.data, bubbles: true}}));
        }}}}.drop()"
    ));
    browser.shows("#facts", "3 vertices and 1 directed edge");
    browser.shows("#result td", "Zed");

    browser.click("Paste");
    browser.keys("//textarea", "x y\ny z\nz x\nz w");
    browser.click("Use these edges");
    browser.shows("#facts", "4 vertices and 4 directed edges");

    browser.click("Generate");
    browser.choose("Shape", "Grid");
    browser.fill("Vertices", "25");
    browser.click("Make one");
    browser.shows("#facts", "25 vertices and 40 undirected edges");

    for (sample, facts) in
        [("Karate club (Zachary)", "34 vertices and 78"), ("Florentine marriages (Padgett)", "15 vertices and 20")]
    {
        browser.choose("Sample", sample);
        browser.shows("#facts", facts);
    }
}

fn a_graph_can_be_sketched() {
    let browser = Browser::on_site();
    browser.choose("Algorithm", "wcc");
    browser.done();
    browser.click("Sketch");
    let places = [[-100, 0], [100, 0], [0, 90]];
    for (place, count) in places.into_iter().zip(1..) {
        browser.drag(place, place);
        crate::support::eventually(|| (browser.drawn() == count).then_some(()));
    }
    let join = || [places[0], places[2]].into_iter().for_each(|place| browser.drag(place, place));
    join();
    assert_eq!(browser.csv(), "id,component\n1,1\n2,2\n3,1\n");
    join();
    browser.shows("#facts", "3 vertices and 0 undirected edges");
    ["Sketch", "Sketch"].iter().for_each(|name| browser.click(name));
    assert_eq!(browser.csv(), "id,component\n1,1\n2,2\n3,3\n");
    browser.click("Clear");
    browser.shows("#status", "add a vertex");
}

fn quick_choices_are_all_kept() {
    let browser = Browser::on_site();
    // All three happen before anything can be fetched.
    browser.value(
        "[['Karate club (Zachary)', 'triangles'].forEach((value, index) => {
            const list = document.querySelectorAll('aside select')[index];
            list.value = value;
            list.dispatchEvent(new Event('change', {bubbles: true}));
        }), document.querySelector('.primary').click()]",
    );
    browser.shows("#facts", "34 vertices");
    assert!(browser.done().starts_with("triangles took"));
}

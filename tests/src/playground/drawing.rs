//! The drawing and the table.

use libtest_mimic::Trial;

use super::browser::Browser;
use crate::server::chain;
use crate::support::eventually;

pub fn trials() -> Vec<Trial> {
    trials![
        a_click_on_a_vertex_makes_it_the_source,
        the_picture_follows_the_view_and_the_colours,
        the_table_sorts_and_pages,
        a_large_graph_is_drawn_in_part
    ]
}

fn with_karate() -> Browser {
    let browser = Browser::on_site();
    browser.choose("Sample", "Karate club (Zachary)");
    browser.shows("#facts", "34 vertices");
    browser
}

fn a_click_on_a_vertex_makes_it_the_source() {
    let browser = with_karate();
    browser.choose("Algorithm", "bfs");
    assert!(browser.csv().contains("\n34,0,\n"), "a search starts from the hub");
    // Finding a vertex brings it to the middle.
    eventually(|| {
        browser.fill("Find a vertex", "17");
        browser.drag([0, 0], [0, 0]);
        browser.csv().contains("\n17,0,\n").then_some(())
    });
    browser.shows("#vertex", "depth");
}

fn the_picture_follows_the_view_and_the_colours() {
    let browser = with_karate();
    let picture = || {
        browser.click("PNG");
        browser.saved()
    };
    browser.click("Labels");
    let fitted = eventually(|| Some(picture()).filter(|first| *first == picture()));
    // An empty picture compresses to far less.
    assert!(fitted.starts_with(b"\x89PNG") && fitted.len() > 30_000, "{} bytes", fitted.len());
    for key in ["\u{e012}", "+"] {
        browser.keys("//canvas[@id='graph']", key);
        assert!(picture() != fitted);
        browser.keys("//canvas[@id='graph']", "0");
        assert!(picture() == fitted);
    }
    browser.drag([-350, -150], [-300, -150]);
    assert!(picture() != fitted);
    browser.click("Fit");
    browser.choose("Colour", "(edges)");
    browser.shows("#legend", "17");
    assert!(picture() != fitted);
}

fn the_table_sorts_and_pages() {
    let browser = Browser::on_site();
    browser.folder.write("edges.csv", chain(119));
    browser.give("File…", &["edges.csv"]);
    browser.fill("iterations", "200");
    let first_is = |id: &str| eventually(|| (browser.texts("#result td").first()? == id).then_some(()));
    first_is("119");
    browser.click("id");
    first_is("0");
    ["Next rows", "Next rows"].iter().for_each(|name| browser.click(name));
    first_is("100");
    browser.shows("#rows", "101 to 120 of 120");
    browser.click("rank");
    first_is("119");
}

fn a_large_graph_is_drawn_in_part() {
    let browser = Browser::on_site();
    browser.folder.write("edges.csv", chain(20_000));
    browser.give("File…", &["edges.csv"]);
    browser.shows("#extent", "The top 1,500 vertices of 20,001");
    browser.fill("Find a vertex", "5");
    browser.shows("#extent", "3 vertices around 5");
    browser.click("Back");
    browser.shows("#extent", "The top");
    browser.click("Supersteps");
    browser.shows(".steps", "at most 2,000 vertices");
}

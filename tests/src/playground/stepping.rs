//! Stepping through supersteps.

use libtest_mimic::Trial;

use super::browser::Browser;

pub fn trials() -> Vec<Trial> {
    trials![steps_show_each_message_before_it_is_combined, the_textbook_algorithms_agree_with_the_fast_ones]
}

fn with_diamond() -> Browser {
    let browser = Browser::on_site();
    browser.folder.write("edges.csv", "source,target,weight\na,b,1\na,c,50\nb,d,7\nc,d,1\nx,y,1\n");
    browser.give("File…", &["edges.csv"]);
    browser.done();
    browser
}

fn steps_show_each_message_before_it_is_combined() {
    let browser = with_diamond();
    browser.choose("Algorithm", "sssp");
    browser.done();
    browser.fill("source", "a");
    browser.done();
    browser.click("d");
    browser.click("Supersteps");
    browser.shows("#caption", "Superstep 0: 1 vertex runs, and 2 messages are sent.");
    browser.shows("#vertex", "asleep");
    browser.click("Next superstep");
    // With priorities, `c` would wait for a later superstep.
    browser.shows("#caption", "Superstep 1: 2 vertices run");
    browser.click("Next superstep");
    for words in ["(1.0, b) + 7 from b", "(50.0, c) + 1 from c", "(8.0, b) (combined)"] {
        browser.shows("#vertex", words);
    }
    browser.click("Previous superstep");
    browser.shows("#caption", "Superstep 1");
    browser.click("Play");
    browser.shows("#caption", "Superstep 2");

    browser.choose("Algorithm", "pagerank");
    browser.shows("#caption", "Superstep 0: 6 vertices run");
    browser.shows("figcaption", "dangling");
}

fn the_textbook_algorithms_agree_with_the_fast_ones() {
    let browser = with_diamond();
    for name in ["bfs", "sssp", "wcc"] {
        let [fast, textbook] = [name.to_owned(), format!("textbook-{name}")].map(|name| {
            browser.choose("Algorithm", &name);
            let csv = browser.csv();
            browser.click("Supersteps");
            browser.shows("#caption", "Superstep 0");
            browser.click("Result");
            csv.lines().map(|row| row.split(',').take(2).collect::<Vec<_>>().join(",")).collect::<Vec<_>>()
        });
        assert_eq!(fast, textbook);
    }
}

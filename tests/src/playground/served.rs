//! The playground of a server.

use libtest_mimic::Trial;
use serde_json::json;

use super::browser::Browser;
use crate::sandbox::UNRULY;
use crate::server::{Server, chain};
use crate::support::{Folder, eventually};

pub fn trials() -> Vec<Trial> {
    trials![
        a_large_graph_goes_to_the_server,
        a_job_there_shows_its_progress_and_can_be_stopped,
        the_console_uses_cancels_downloads_and_deletes,
        the_console_imports_from_a_store,
    ]
}

fn signed_in(server: &Server) -> Browser {
    Browser::at(&format!("{}/#token={}", server.url, server.token))
}

fn a_large_graph_goes_to_the_server() {
    let server = Server::start("");
    let browser = signed_in(&server);
    assert!(browser.value("location.href") == format!("{}/", server.url) && browser.done().contains("in this browser"));
    assert_eq!(server.get("graphs").json(), json!([]));
    browser.folder.run("generate uniform --vertices 50000 --edges 3000000 --output edges.csv").succeeded();
    browser.choose("Algorithm", "wcc");
    browser.done();
    browser.give("File…", &["edges.csv"]);
    browser.shows("#place", "Runs on the server: 34.7 MB is large for a browser.");
    assert!(browser.done().contains("Nothing is sent") && server.get("graphs").json() == json!([]));
    browser.click("Upload and run");
    assert!(browser.done().contains("supersteps on the server"));
    browser.shows("#extent", "The top 1,500 vertices of 50,000");
    browser.fill("Find a vertex", "49999");
    browser.shows("#extent", "around 49999");
    assert!(browser.csv() == browser.folder.run("run wcc --input edges.csv").succeeded().stdout);
}

fn a_job_there_shows_its_progress_and_can_be_stopped() {
    let server = Server::start("");
    let browser = signed_in(&server);
    browser.folder.write("unruly.wasm", UNRULY);
    browser.folder.write("edges.csv", chain(100_000));
    browser.choose("Run it", "on the server");
    browser.give("File…", &["unruly.wasm", "edges.csv"]);
    browser.done();
    browser.fill("fault", "insomnia");
    browser.click("Upload and run");
    browser.shows("#status", "100,001 active vertices");
    browser.click("Stop");
    eventually(|| (server.get("jobs").each("state") == ["cancelled"]).then_some(()));
    browser.fill("fault", "panic");
    browser.click("Upload and run");
    browser.failed("marbles");
}

fn the_console_uses_cancels_downloads_and_deletes() {
    let server = Server::start("");
    let graph = server.graph(&chain(3));
    let (done, running) = (server.submit("wcc", &graph), server.endless(&graph));
    let browser = Browser::at(&server.url);
    browser.click("Server");
    browser.fill("Token", "wrong");
    browser.shows(".console", "token is wrong");
    browser.fill("Token", &server.token);
    browser.shows("#jobs li", "unruly on edges.csv");
    browser.click("Cancel");
    server.until(&running, "cancelled");
    browser.click("Download");
    assert_eq!(browser.saved(), server.result(&done, "").bytes);

    browser.click_at("//ul[@id='graphs']//button[.='Use']");
    browser.shows("#place", "the graph is stored there");
    browser.shows("#facts", "4 vertices");
    browser.done();
    browser.click_at("//ul[@id='algorithms']/li[.//strong='unruly']/button[.='Use']");
    browser.shows("#status", "unruly took");
    browser.click_at("//ul[@id='graphs']//button[.='Delete']");
    browser.command("/alert/accept", json!({}));
    eventually(|| browser.texts("#graphs li").is_empty().then_some(()));
    server.get(&format!("graphs/{graph}")).is(404);
}

fn the_console_imports_from_a_store() {
    let folder = Folder::new();
    crate::stores::sql(&folder, "CREATE TABLE edges (src, dst); INSERT INTO edges VALUES (1, 2), (2, 3)");
    folder.write("stores.toml", "[roads]\nurl = 'sqlite:graph.db'");
    let server = Server::start_in(folder, "--stores stores.toml");
    let browser = signed_in(&server);
    browser.click("Server");
    browser.shows("#stores li", "sqlite, read-only");
    browser.click("Import");
    browser.command("/alert/text", json!({"text": "edges"}));
    browser.command("/alert/accept", json!({}));
    browser.shows("#graphs li", "3 vertices, 2 edges");
}

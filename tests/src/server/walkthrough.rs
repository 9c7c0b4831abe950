//! The manual's walk-through, as a shell runs it.

use std::process::Command;
use std::{env, fs};

use libtest_mimic::Trial;

use super::harness::Server;
use crate::sandbox::UNRULY;
use crate::support::{Folder, Outcome, binary, repository};

const MANUAL: &str = include_str!("../../../docs/api.md");
const ADDRESS: &str = "http://127.0.0.1:8080";

pub fn trials() -> Vec<Trial> {
    trials![the_commands_print_what_the_manual_shows]
}

/// The fenced blocks of one language, joined.
fn blocks(language: &str) -> String {
    MANUAL.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

fn the_commands_print_what_the_manual_shows() {
    let (server, folder) = (Server::start(""), Folder::new());
    folder.write("examples/edges.csv", fs::read(repository().join("examples/edges.csv")).unwrap());
    folder.write("my-algorithm.wasm", UNRULY);
    assert!(blocks("sh").contains(ADDRESS));
    let path = format!("{}:{}", binary().parent().unwrap().display(), env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-euo", "pipefail", "-c", &blocks("sh").replace(ADDRESS, &server.url)]).current_dir(folder.path(""));
    let printed = Outcome::of(server.aim(&mut shell).env("PATH", path).env("no_proxy", "*")).succeeded().stdout;
    assert_eq!(printed, blocks("text"));
}

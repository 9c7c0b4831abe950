//! Formatting and lints, on all code.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::{Step, WASM, cargo, execute, root};

/// The folders whose crates are built only for wasm32, unless they are [`SEPARATE`] or [`NATIVE`].
const GUESTS: [&str; 3] = ["algorithms", "examples", "tests/guests"];

const NATIVE: [&str; 1] = ["examples/folder-store"];

/// The crates elsewhere that guests are made of.
const OTHER_GUESTS: [&str; 2] = ["graphhost-sdk", "plain-pagerank"];

/// The crates that must also build for a browser.
const PORTABLE: [&str; 6] = [
    "graphhost-graph",
    "graphhost-formats",
    "graphhost-export",
    "graphhost-engine",
    "playground-page",
    "playground-worker",
];

/// The crates with a workspace of their own.
const SEPARATE: [&str; 3] = ["bench/graph-crate", "examples/c", "fuzz"];

/// Runs every check, even after one has failed.
pub fn everything() -> Step {
    let mut checks = vec![rustfmt(""), clippy("", &["--all-targets"]), clippy("", &["--package", "xtask"])];
    let mut for_wasm = vec!["--target".to_owned(), WASM.to_owned()];
    let guests = GUESTS.iter().flat_map(|folder| fs::read_dir(root().join(folder)).expect("the folder is there"));
    let guests = guests.flatten().filter(|guest| guest.path().join("Cargo.toml").is_file());
    let guests = guests.filter(|guest| !SEPARATE.iter().chain(&NATIVE).any(|folder| guest.path().ends_with(folder)));
    let guests = guests.map(|guest| guest.file_name().to_string_lossy().into_owned());
    let packages = guests.chain(PORTABLE.map(String::from)).chain(OTHER_GUESTS.map(String::from));
    for_wasm.extend(packages.map(|package| format!("--package={package}")));
    checks.push(clippy("", &for_wasm));
    checks.extend(SEPARATE.iter().flat_map(|folder| [rustfmt(folder), clippy(folder, &["--all-targets"])]));
    checks.extend([python("ruff", &["format", "--check"]), python("ruff", &["check"]), python("mypy", &[])]);
    let outcomes: Vec<Step> = checks.iter_mut().map(execute).collect();
    outcomes.into_iter().collect()
}

fn rustfmt(workspace: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(["fmt", "--all", "--check"]).current_dir(root().join(workspace));
    command
}

fn clippy(workspace: &str, selection: &[impl AsRef<str>]) -> Command {
    let mut command = cargo("clippy", &root().join(workspace));
    // Otherwise each workspace would get a target folder of its own.
    command
        .arg("--target-dir")
        .arg(env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), PathBuf::from));
    command.args(selection.iter().map(AsRef::as_ref)).args(["--", "--deny", "warnings"]);
    command
}

fn python(tool: &str, args: &[&str]) -> Command {
    let mut command = Command::new(tool);
    command.args(args).current_dir(root().join("bench"));
    command
}

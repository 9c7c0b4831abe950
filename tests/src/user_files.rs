//! Files as people really have them, each with the result or the refusal that it should get, also from a server.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use libtest_mimic::Trial;
use serde_json::Value;

use crate::server::Server;
use crate::support::{Folder, Outcome, shared_trials, trial};

/// The index also has cases for these algorithms, which graphhost does not bundle.
const NOT_BUNDLED: [&str; 3] = ["betweenness", "kcore", "scc"];

pub fn trials() -> Vec<Trial> {
    shared_trials("cases/user-files.json", |index, _| {
        let cases = index["cases"].as_array().unwrap().iter();
        let cases = cases.filter(|case| !NOT_BUNDLED.contains(&text(&case["args"][1]))).map(|case| {
            let (name, case) = (text(&case["name"]), case.clone());
            trial(module_path!(), name, move || check(&case))
        });
        cases.collect()
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn check(case: &Value) {
    let folder = Folder::new();
    for (name, contents) in case["files"].as_object().into_iter().flatten() {
        folder.write(name, text(contents));
    }
    for (name, contents) in case["files_base64"].as_object().into_iter().flatten() {
        folder.write(name, BASE64_STANDARD.decode(text(contents)).unwrap());
    }
    let args: Vec<_> = case["args"].as_array().unwrap().iter().map(text).collect();
    let outcome = Outcome::of(folder.command("").args(&args));
    if args[0] == "run" {
        let server = Server::start("");
        let remote =
            Outcome::of(server.operator.aim(&mut folder.command("")).args(&args).args(["--server", &server.url]));
        assert_eq!((remote.code, &remote.stdout), (outcome.code, &outcome.stdout), "{}", remote.stderr);
        assert!(
            outcome.code == Some(0) || remote.stderr.ends_with(outcome.stderr.split("error: ").last().unwrap()),
            "{}",
            remote.stderr
        );
    }

    let expect = &case["expect"];
    if expect["exit"] != 0 {
        let words: Vec<_> = expect["stderr_has"].as_array().unwrap().iter().map(text).collect();
        outcome.failed(expect["exit"].as_i64().unwrap() as i32, &words);
        return;
    }
    let outcome = outcome.succeeded();
    let (values, tolerance) = (expect["values"].as_object().unwrap(), expect["tolerance"].as_f64().unwrap());
    let mut rows: Vec<_> = outcome.column("id").into_iter().zip(outcome.column(text(&expect["column"]))).collect();
    rows.sort();
    let mut ids: Vec<_> = values.keys().collect();
    ids.sort();
    assert_eq!(rows.iter().map(|(id, _)| id).collect::<Vec<_>>(), ids);
    for (id, actual) in &rows {
        let right = match &values[id] {
            Value::Null => actual.is_empty(),
            Value::String(expected) => actual == expected,
            number => {
                let expected = number.as_f64().unwrap();
                actual.parse().is_ok_and(|actual: f64| (actual - expected).abs() <= tolerance * expected.abs())
            }
        };
        assert!(right, "{id} has {actual:?}, not {}", values[id]);
    }
}

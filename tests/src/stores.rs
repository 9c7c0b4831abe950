//! Databases and S3, on real servers that each test starts on loopback.

mod avro;
mod gora;
mod mongodb;
mod objects;
mod outages;
mod postgres;
mod redis;
mod served;
mod service;
mod sqlite;
mod tables;

use libtest_mimic::Trial;

use self::service::Kind;
pub use self::sqlite::sql;
use crate::support::{Folder, Outcome, is_ci, trial};

pub fn trials() -> Vec<Trial> {
    let needs = |kind: Kind, trials: Vec<Trial>| Vec::from_iter(trials.into_iter().map(|trial| needing(kind, trial)));
    let modules = [
        avro::trials(),
        gora::trials(),
        needs(Kind::MongoDb, mongodb::trials()),
        needs(Kind::S3, objects::trials()),
        outages::trials(),
        needs(Kind::Postgres, postgres::trials()),
        needs(Kind::Redis, redis::trials()),
        served::trials(),
        sqlite::trials(),
        tables::trials(),
    ];
    modules.into_iter().flatten().collect()
}

fn needing(kind: Kind, trial: Trial) -> Trial {
    trial.with_ignored_flag(!is_ci() && !kind.is_installed())
}

/// One test on each of these kinds of store.
fn on_each(kinds: &[Kind], module: &str, name: &str, test: fn(Kind)) -> Vec<Trial> {
    kinds.iter().map(|&kind| needing(kind, trial(module, &format!("{name}::{kind:?}"), move || test(kind)))).collect()
}

/// Runs the binary with a last argument that may have blanks.
fn run_with(folder: &Folder, line: &str, last: &str) -> Outcome {
    Outcome::of(folder.command(line).arg(last))
}

//! The playground, in headless Chromium.

mod browser;
mod drawing;
mod graphs;
mod guests;
mod served;
mod site;
mod stepping;

use std::process::Command;

use libtest_mimic::Trial;

use crate::support::is_ci;

pub fn trials() -> Vec<Trial> {
    let is_skipped = !is_ci() && Command::new("chromedriver").arg("--version").output().is_err();
    let modules =
        [drawing::trials(), graphs::trials(), guests::trials(), served::trials(), site::trials(), stepping::trials()];
    modules.into_iter().flatten().map(|trial| trial.with_ignored_flag(is_skipped)).collect()
}

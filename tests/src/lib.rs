//! Black-box tests of the `graphhost` binary.
//!
//! Tests of the public data sets read them from `../shared`, beside the repository. Where that is
//! absent they are reported as ignored, and with `CI=true` they fail.

/// One trial for each of the named functions, which fail by panicking.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$($crate::support::trial(module_path!(), stringify!($test), $test)),*]
    };
}

mod authoring;
mod c_guest;
mod check;
mod checkpoints;
mod convert;
mod examples;
mod extremes;
mod first_wit;
mod formats;
mod graphalytics;
mod inputs;
mod limits;
mod outputs;
mod playground;
mod portable;
mod process;
mod random;
mod real;
mod results;
mod sandbox;
mod server;
mod stores;
mod support;
mod terminal;
mod usage;
mod user_files;
mod wit_page;

use std::process::ExitCode;

/// Runs the tests that the command line selects. `scratch` is a folder that outlives the run.
pub fn run(binary: &str, scratch: &str) -> ExitCode {
    support::set_up(binary, scratch);
    let modules = [
        authoring::trials(),
        c_guest::trials(),
        check::trials(),
        checkpoints::trials(),
        convert::trials(),
        examples::trials(),
        extremes::trials(),
        first_wit::trials(),
        formats::trials(),
        graphalytics::trials(),
        inputs::trials(),
        limits::trials(),
        outputs::trials(),
        playground::trials(),
        portable::trials(),
        process::trials(),
        random::trials(),
        real::trials(),
        results::trials(),
        sandbox::trials(),
        server::trials(),
        stores::trials(),
        terminal::trials(),
        usage::trials(),
        user_files::trials(),
        wit_page::trials(),
    ];
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), modules.into_iter().flatten().collect()).exit_code()
}

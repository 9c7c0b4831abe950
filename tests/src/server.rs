//! `graphhost serve`, on loopback.

mod api;
mod guards;
mod harness;
mod isolation;
mod queue;
mod remote;
mod restart;
mod results;
mod tokens;
mod walkthrough;

pub use self::harness::{Server, chain, send_signal};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    let modules = [
        api::trials(),
        guards::trials(),
        isolation::trials(),
        queue::trials(),
        remote::trials(),
        restart::trials(),
        results::trials(),
        tokens::trials(),
        walkthrough::trials(),
    ];
    modules.into_iter().flatten().collect()
}

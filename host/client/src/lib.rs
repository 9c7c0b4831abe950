//! Runs a [`Job`](graphhost_job::Job) on a server, with the checks, the files and the bytes of a local run.

mod call;
mod follow;
mod run;
mod upload;

pub use call::Client;
pub use run::RemoteWatcher;

//! The HTTP server: uploads, a job queue and results, for people who do not trust each other's code.
//!
//! The server's own process never compiles a component, parses an upload or runs a guest. It hands each of those to a
//! worker process, which it can kill, once the scheduler has set memory aside for it. A program that embeds the
//! server must call [`work`] when it is started with [`WORKER_ARGUMENT`].

mod app;
mod catalogue;
mod config;
mod error;
mod http;
mod jobs;
mod metrics;
mod named_store;
mod scheduler;
mod serve;
mod store;
mod worker;

pub use config::Config;
pub use error::Error;
pub use named_store::NamedStore;
pub use serve::Server;
pub use store::{Token, Tokens};
pub use worker::{WORKER_ARGUMENT, work};

//! Supersteps, messages, aggregators, changes to the graph and saved jobs.
//!
//! The engine owns everything that is large or shared, and sees an algorithm only through
//! [`Guest`]. It does no I/O, reads no clock and runs on `wasm32-unknown-unknown`. Its own parallel
//! loops run on the caller's rayon pool.
//!
//! **Order.** How vertices are cut into blocks, whether messages are pushed or pulled, and the order
//! in which anything folds depend on the graph and on what the algorithm did, and never on the
//! number of threads or their timing.

mod aggregators;
pub mod by_name;
mod changes;
mod codec;
mod compute;
mod contraction;
mod engine;
mod error;
mod guest;
mod inputs;
mod letters;
mod level;
mod mail;
mod master;
mod moment;
mod outbox;
mod output;
mod params;
mod queue;
mod records;
mod roster;
mod rows;
mod schedule;
mod setup;
mod shard;
mod store;
mod team;
mod trace;
mod view;
mod zone;

pub use aggregators::Aggregate;
pub use engine::{Ending, Engine, Progress, SAVE_FORMAT, Snapshot};
pub use error::{Error, did_you_mean, guest_text};
pub use guest::{Crew, Guest, Reply, Solo, log_line};
pub use inputs::{Inputs, view_with_inputs};
pub use mail::MoreMessages;
pub use output::Results;
pub use params::{Arguments, Params};
pub use setup::{Limits, Options, Setup, Trace, Tracer};
pub use shard::{Exchange, on_shards};
pub use trace::{Decoder, Visit};
pub use view::view_spec;

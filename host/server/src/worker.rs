//! The processes that do all the work on users' bytes. Each takes one [`Order`] at a time, as a line of JSON on its
//! standard input, and answers with lines of [`Message`]s. It runs in the data folder.

mod confine;
mod pool;
mod process;
mod tasks;

use std::time::Duration;

use graphhost_api::{Event, JobRequest};
use graphhost_graph::Stop;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use self::confine::yield_to_requests;
pub use self::pool::Pool;
pub use self::process::work;
use crate::catalogue::GraphFiles;
use crate::store::Key;

/// What the server starts its own program with to make it a worker.
pub const WORKER_ARGUMENT: &str = "serve-worker";

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub memory: usize,
    pub threads: usize,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Gives the manifest.
    Compile { name: String, component: Component },
    /// Writes the `.ghg` file, and gives what was imported.
    Import { object: Key, files: Box<GraphFiles> },
    /// Writes the result, and gives the stats.
    Run(Box<Run>),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Component {
    Bundled(String),
    Uploaded(Key),
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub job: Key,
    pub request: JobRequest,
    pub component: Component,
    pub graph_object: Key,
    pub graph: crate::catalogue::GraphDetails,
    pub checkpoint_interval: Duration,
}

#[derive(Serialize, Deserialize)]
enum Message {
    Event(Event),
    Done(Result<Box<RawValue>, Failure>),
}

/// Why a task gave nothing.
#[derive(Debug, Serialize, Deserialize)]
pub enum Failure {
    /// What was asked for, or the input, is at fault.
    Usage(String),
    /// It needs more memory than it was given.
    Memory(String),
    /// It ran out of time.
    Time,
    /// The algorithm failed, or the server.
    Other(String),
}

impl From<graphhost_job::Error> for Failure {
    fn from(error: graphhost_job::Error) -> Self {
        use graphhost_job::Error::{Io, Stopped, Usage};
        match error {
            Usage(message) => Self::Usage(message),
            Stopped(Stop::OverBudget { .. } | Stop::OutOfMemory(_)) => Self::Memory(error.to_string()),
            Io(error) => crate::Error::from(error).into(),
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        Self::Other(error.message)
    }
}

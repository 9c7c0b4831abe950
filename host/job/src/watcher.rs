//! Following a job from its first byte to its last.

use graphhost_engine::{Progress, Visit};
use graphhost_formats::Summary;
use graphhost_graph::Graph;

/// Follows a run. No text that it is given is escaped.
pub trait Observer: Send + Sync {
    /// Called between supersteps, at most every 50 ms, and after the last.
    fn progress(&self, _progress: &Progress) {}

    /// A line from the guest.
    fn log(&self, _text: &str) {}

    /// The traced vertex has run.
    fn trace(&self, _visit: &Visit) {}

    /// The job goes on from a checkpoint that was saved after so many supersteps.
    fn resumed(&self, _superstep: u64) {}

    /// Something went wrong that the job can go on without, such as a checkpoint.
    fn warn(&self, _text: &str) {}
}

/// What a job is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Read the input, whose size is known unless it is a stream.
    Reading {
        /// The size of all the files.
        bytes: Option<u64>,
    },
    /// Sort the edges into neighbour lists.
    Building,
    /// Run supersteps.
    Computing,
    /// Write the output.
    Writing {
        /// Whether it goes to a pipe or a device, and so perhaps to the terminal.
        to_stream: bool,
    },
}

/// Follows a whole job. Calls come from the job's threads.
pub trait Watcher: Observer {
    /// A phase begins.
    fn phase(&self, _phase: Phase) {}

    /// So many more bytes of the input have been read.
    fn read(&self, _bytes: u64) {}

    /// The input has been read, and understood as `summary` says.
    fn loaded(&self, _graph: &Graph, _summary: &Summary) {}
}

/// Watches nothing.
impl Watcher for () {}

impl Observer for () {}

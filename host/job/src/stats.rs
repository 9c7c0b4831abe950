//! What `--stats` writes.

use std::time::Instant;

use graphhost_engine::{Aggregate, by_name};
use serde::{Deserialize, Serialize};

use crate::CheckpointStats;
use crate::session::peak_memory;

/// The size and cost of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stats {
    /// The name in the algorithm's manifest.
    pub algorithm: String,
    /// The number of vertices.
    pub vertices: usize,
    /// The number of edges. An undirected edge counts once.
    pub edges: usize,
    /// Whether the graph is directed.
    pub directed: bool,
    /// Whether the algorithm was given weights.
    pub weighted: bool,
    /// The rows that `--skip-bad-rows` passed over.
    pub skipped_rows: u64,
    /// The rows of the result: the vertices that exist at the end.
    pub result_rows: usize,
    /// Whether the algorithm has a result for each edge.
    #[serde(skip)]
    pub has_edge_results: bool,
    /// The rows of that result, if it was asked for.
    pub edge_result_rows: Option<usize>,
    /// The number of supersteps.
    pub supersteps: u64,
    /// Whether `--stop-after` ended the run.
    pub stopped_early: bool,
    /// The messages that were sent, before combining.
    pub messages: u64,
    /// The last value of each aggregator.
    #[serde(with = "by_name")]
    pub aggregators: Vec<(String, Aggregate)>,
    /// The source of the algorithm's randomness.
    pub seed: u64,
    /// The number of shards.
    pub shards: usize,
    /// The number of threads.
    pub threads: usize,
    /// Compiling the component, or fetching it from the cache.
    pub compile_seconds: f64,
    /// Reading the input and building the algorithm's view of it.
    pub load_seconds: f64,
    /// All supersteps and checkpoints, and gathering the result.
    pub compute_seconds: f64,
    /// Writing the output.
    pub write_seconds: f64,
    /// What checkpoints took.
    #[serde(flatten)]
    pub checkpoints: CheckpointStats,
    /// The most that the whole process had resident, where the system tells.
    pub peak_memory_bytes: Option<u64>,
}

/// Times the parts of a run.
pub(crate) struct Laps(Instant);

impl Laps {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// The seconds since the last lap.
    pub fn lap(&mut self) -> f64 {
        std::mem::replace(&mut self.0, Instant::now()).elapsed().as_secs_f64()
    }
}

impl Stats {
    /// Adds what is known once the result is written.
    pub(crate) fn written(self, write_seconds: f64) -> Self {
        Self { write_seconds, peak_memory_bytes: peak_memory(), ..self }
    }
}

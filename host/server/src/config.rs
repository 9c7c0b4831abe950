//! What an operator can set, and how the memory is shared out.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use crate::NamedStore;
use crate::scheduler::Capacity;

/// How a server runs.
#[derive(Clone, Debug)]
pub struct Config {
    /// Where it listens.
    pub listen: SocketAddr,
    /// The folder that holds all that it keeps.
    pub data: PathBuf,
    /// The operator's token. Without one, a token is made and kept in the folder.
    pub token: Option<String>,
    /// The jobs that run at once, besides one in the express place.
    pub jobs: usize,
    /// The threads of each job.
    pub threads: usize,
    /// The memory of all jobs, uploads and downloads together.
    pub memory: usize,
    /// How long one job, or the parsing of one graph, may run.
    pub job_timeout: Duration,
    /// How long one component may take to compile.
    pub compile_timeout: Duration,
    /// The memory that it may take for that.
    pub compile_memory: usize,
    /// The bytes of one upload.
    pub max_upload: u64,
    /// The jobs that are queued or running.
    pub max_queue: usize,
    /// The open connections.
    pub max_connections: usize,
    /// The shortest time between two checkpoints of a job.
    pub checkpoint_interval: Duration,
    /// How long a job and its result are kept after it ends. `None` is until they are deleted.
    pub keep_results: Option<Duration>,
    /// How long running jobs and requests have to finish once the server is told to stop.
    pub drain_timeout: Duration,
    /// The databases that it offers.
    pub stores: Vec<NamedStore>,
}

impl Config {
    pub(crate) fn capacity(&self) -> Capacity {
        Capacity { jobs: self.jobs, uploads: 2, memory: self.memory / 4 * 3, express_memory: self.memory / 8 }
    }

    pub(crate) fn download_memory(&self) -> usize {
        self.memory / 8
    }

    /// What any task may use, before more is added for the size of its graph. It leaves room in the express place.
    pub(crate) fn base_memory(&self) -> usize {
        (self.memory / 16).min(1 << 30)
    }
}

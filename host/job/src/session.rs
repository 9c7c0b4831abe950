//! The threads, memory and time that one job has.

use std::num::NonZeroUsize;
use std::path::{self, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use etcetera::BaseStrategy;
use graphhost_graph::{Budget, Stop};
use rayon::{ThreadPool, ThreadPoolBuilder};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Error;

/// What a job may use. The default is every core, most of the memory and no time limit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources {
    /// The number of threads. Results do not depend on it.
    pub threads: Option<NonZeroUsize>,
    /// The memory budget, in bytes.
    pub memory: Option<usize>,
    /// How long the whole job may take, from when its [`Session`] starts.
    pub timeout: Option<Duration>,
}

/// A thread pool and a budget, for the length of one job.
pub struct Session {
    pool: ThreadPool,
    budget: Budget,
    /// Dropping this ends the thread that waits out the timeout.
    _timer: Option<mpsc::Sender<()>>,
}

impl Session {
    /// Starts the threads and the clock.
    pub fn start(resources: Resources) -> Result<Self, Error> {
        let threads = resources.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| Error::Failed(format!("cannot start {threads} threads: {error}")))?;
        let budget = Budget::new(resources.memory.unwrap_or_else(default_memory));
        let timer = resources.timeout.map(|timeout| {
            let (sender, receiver) = mpsc::channel();
            let budget = budget.clone();
            thread::spawn(move || {
                if receiver.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
                    budget.stop(Stop::TimedOut(timeout));
                }
            });
            sender
        });
        Ok(Self { pool, budget, _timer: timer })
    }

    /// The job's memory account. Another thread cancels the job with [`Budget::stop`].
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The size of the pool.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Does `work` with its parallel loops on this session's threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }
}

/// Seven eighths of what the machine or this process's cgroup has, or no limit where that is unknown.
pub fn default_memory() -> usize {
    let total = || {
        let mut system = System::new().ok()?;
        system.refresh_memory();
        let this = sysinfo::get_current_pid().ok()?;
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[this]), false, nothing);
        let cgroup = system.process(this).and_then(|process| process.cgroup_limits());
        let total = cgroup.map_or(system.total_memory(), |limits| limits.total_memory);
        usize::try_from(total).ok().filter(|&total| total > 0)
    };
    total().map_or(usize::MAX, |total| total / 8 * 7)
}

/// The most memory that this process has had resident, in bytes. Only Linux tells.
pub(crate) fn peak_memory() -> Option<u64> {
    // `getrusage` would count the memory of the parent that forked this process.
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? * 1024)
}

/// `GRAPHHOST_CACHE`, or else `graphhost` in the user's cache folder. An empty variable means none.
pub fn user_cache() -> Option<PathBuf> {
    match env::var_os("GRAPHHOST_CACHE") {
        Some(folder) => path::absolute(folder).ok(),
        None => Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("graphhost")),
    }
}

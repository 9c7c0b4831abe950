//! `graphhost serve`.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use etcetera::BaseStrategy;
use graphhost_api::{parse_duration, parse_size};
use graphhost_job::{Error, default_memory};
use graphhost_server::{Config, NamedStore, Server};
use tracing_appender::non_blocking::NonBlockingBuilder;
use tracing_subscriber::filter::LevelFilter;

use crate::flags::MAX_THREADS;

/// Take algorithms, graphs and jobs over HTTP
#[derive(Args)]
#[command(after_help = "The operator's token is GRAPHHOST_TOKEN, or else is made at the first start and printed.")]
pub struct ServeArgs {
    /// The address and port; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = parse_address)]
    listen: SocketAddr,
    #[command(flatten)]
    data: DataFlag,
    /// A TOML file that names the databases to offer
    #[arg(long, value_name = "FILE")]
    stores: Option<PathBuf>,
    /// Delete a job and its result this long after it ends, such as 7d [default: never]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    keep_results: Option<Duration>,
    /// The shortest time between two checkpoints of a job
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = parse_duration)]
    checkpoint_interval: Duration,
    /// How long running jobs have to finish after SIGTERM; the rest go on at the next start
    #[arg(long, value_name = "TIME", default_value = "25s", value_parser = parse_duration)]
    drain_timeout: Duration,
    /// The form of the log, which goes to standard error
    #[arg(long, value_name = "F", default_value = "text")]
    log_format: LogFormat,
    /// The least that is logged: off, error, warn or info
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
    #[command(flatten)]
    limits: ServerLimits,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
struct ServerLimits {
    /// The jobs that run at once, besides one short one [default: a job for each core, from 2 to 8]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The threads of each job [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
    /// The memory of all work together [default: most of what the machine or its cgroup has]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// How long one job may run
    #[arg(long, value_name = "TIME", default_value = "1h", value_parser = parse_duration)]
    job_timeout: Duration,
    /// How long one component may take to compile
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = parse_duration)]
    compile_timeout: Duration,
    /// The memory that it may take for that
    #[arg(long, value_name = "SIZE", default_value = "1GiB", value_parser = parse_size)]
    compile_memory: usize,
    /// The largest upload
    #[arg(long, value_name = "SIZE", default_value = "16GiB", value_parser = parse_size)]
    max_upload: usize,
    /// The most jobs that are queued or running
    #[arg(long, value_name = "N", default_value = "1000")]
    max_queue: NonZeroUsize,
    /// The most open connections
    #[arg(long, value_name = "N", default_value = "512")]
    max_connections: NonZeroUsize,
}

#[derive(Args)]
pub struct DataFlag {
    /// The folder for all that the server keeps [default: graphhost/server in the user's data folder]
    #[arg(long, value_name = "DIR", env = "GRAPHHOST_DATA", global = true)]
    data: Option<PathBuf>,
}

impl DataFlag {
    pub fn folder(self) -> Result<PathBuf, Error> {
        let usual = || Some(etcetera::choose_base_strategy().ok()?.data_dir().join("graphhost/server"));
        self.data
            .or_else(usual)
            .ok_or_else(|| Error::Usage("there is no home folder; name a folder with --data".into()))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("write an address and a port, such as 127.0.0.1:8080")
}

pub fn failure(error: graphhost_server::Error) -> Error {
    if error.is_usage() { Error::Usage(error.to_string()) } else { Error::Failed(error.to_string()) }
}

pub fn run(args: ServeArgs) -> Result<(), Error> {
    // Lines are dropped if nobody reads them, so a stuck log never stops the server.
    let (log, _flush) = NonBlockingBuilder::default().buffered_lines_limit(1 << 14).finish(io::stderr());
    let logger = tracing_subscriber::fmt().with_writer(log).with_max_level(args.log_level).with_target(false);
    match args.log_format {
        LogFormat::Text => logger.init(),
        LogFormat::Json => logger.json().flatten_event(true).init(),
    }
    let (limits, cores) = (args.limits, std::thread::available_parallelism().map_or(1, usize::from));
    let server = Server::bind(Config {
        listen: args.listen,
        data: args.data.folder()?,
        token: crate::remote::token(),
        jobs: limits.jobs.map_or(cores.clamp(2, 8), usize::from),
        threads: limits.threads.map_or(cores, usize::from),
        memory: limits.memory.unwrap_or_else(default_memory),
        job_timeout: limits.job_timeout,
        compile_timeout: limits.compile_timeout,
        compile_memory: limits.compile_memory,
        max_upload: limits.max_upload as u64,
        max_queue: limits.max_queue.get(),
        max_connections: limits.max_connections.get(),
        checkpoint_interval: args.checkpoint_interval,
        keep_results: args.keep_results,
        drain_timeout: args.drain_timeout,
        stores: args.stores.as_deref().map(NamedStore::read_all).transpose().map_err(failure)?.unwrap_or_default(),
    })
    .map_err(failure)?;
    let fragment = server.generated_token().map(|token| format!("#token={token}")).unwrap_or_default();
    crate::print(&format!("graphhost is at http://{}/{fragment}\n", server.address()))?;
    server.run().map_err(failure)
}
